// Asserts the sender's half of AXI4-Stream: a beat, once offered, stays until it is taken.
// The assertions are immediate, for simulators and formal tools alike. It synthesizes to nothing.
module bx_stream_rules #(
  parameter int Width = 1
) (
  input logic             clk_i,
  input logic             rst_ni,
  input logic             valid_i,
  input logic             ready_i,
  input logic [Width-1:0] data_i
);
`ifndef SYNTHESIS
  logic refused_d, refused_q;
  logic [Width-1:0] offered_q;

  assign refused_d = rst_ni && valid_i && !ready_i;

  always_ff @(posedge clk_i) begin
    refused_q <= refused_d;
    if (refused_d) offered_q <= data_i;
  end

  always @(posedge clk_i) begin
    if (rst_ni && refused_q) begin
`ifdef FORMAL  // Yosys reads no action block.
      valid_stays: assert (valid_i);
      data_stays: assert (data_i == offered_q);
`else
      assert (valid_i) else $fatal(1, "valid fell before ready");
      assert (data_i === offered_q) else $fatal(1, "data changed before ready");
`endif
    end
  end
`endif
endmodule
