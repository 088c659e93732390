// One valid/ready stage that cuts every path: ready_o, valid_o and data_o are all registers.
// Latency 1, one beat a cycle. ready_o falls a cycle late, so a spare register catches the beat
// that is taken meanwhile. Reset is synchronous.
module bx_skid_buffer #(
  parameter int Width = 1
) (
  input logic clk_i,
  input logic rst_ni,

  input  logic             valid_i,
  output logic             ready_o,
  input  logic [Width-1:0] data_i,

  output logic             valid_o,
  input  logic             ready_i,
  output logic [Width-1:0] data_o
);
  logic ready_d, ready_q;  // The spare register is empty.
  logic valid_d, valid_q;
  logic [Width-1:0] data_d, data_q, spare_q;
  logic stalled, pending;

  assign stalled = valid_q && !ready_i;
  assign pending = valid_i || !ready_q;  // A beat wants the output register.
  assign valid_d = stalled || pending;
  assign ready_d = !(stalled && pending);
  assign data_d  = ready_q ? data_i : spare_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      ready_q <= 1'b1;
      valid_q <= 1'b0;
    end else begin
      ready_q <= ready_d;
      valid_q <= valid_d;
    end
  end

  // No reset: valid_q and ready_q guard them.
  always_ff @(posedge clk_i) begin
    if (pending && !stalled) data_q <= data_d;
    if (stalled && ready_q) spare_q <= data_i;
  end

  assign ready_o = ready_q;
  assign valid_o = valid_q;
  assign data_o  = data_q;
endmodule
