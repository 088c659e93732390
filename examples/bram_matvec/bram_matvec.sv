// A 4 x 8 matrix times a vector, with the ports that Vitis HLS gives to arrays: it reads both from block RAMs, one
// product a cycle, and writes each row's sum to a third.
module bram_matvec (
  input  logic               ap_clk,
  input  logic               ap_rst,
  input  logic               ap_start,
  output logic               ap_done,
  output logic               ap_ready,
  output logic        [4:0]  x_address0,
  output logic               x_ce0,
  input  logic signed [7:0]  x_q0,
  output logic        [2:0]  w_address0,
  output logic               w_ce0,
  input  logic signed [7:0]  w_q0,
  output logic        [1:0]  sum_address0,
  output logic               sum_we0,
  output logic signed [19:0] sum_d0
);
  logic       busy_q, reading_q, fetched_q;
  logic [4:0] position_q;

  assign {x_ce0, w_ce0} = {2{reading_q}};
  assign w_address0     = x_address0[2:0];
  assign ap_done        = sum_we0 && sum_address0 == 2'd3;
  assign ap_ready       = ap_done;

  always_ff @(posedge ap_clk) begin
    busy_q       <= busy_q ? !ap_done : ap_start;
    reading_q    <= busy_q ? reading_q && x_address0 != 5'd31 : ap_start;
    x_address0   <= reading_q ? x_address0 + 5'd1 : 5'd0;
    fetched_q    <= reading_q;
    position_q   <= x_address0;
    sum_d0       <= (position_q[2:0] == 3'd0 ? 20'sd0 : sum_d0) + 20'(x_q0) * 20'(w_q0);
    sum_we0      <= fetched_q && position_q[2:0] == 3'd7;
    sum_address0 <= position_q[4:3];
    if (ap_rst) {busy_q, reading_q, fetched_q, sum_we0} <= '0;
  end
endmodule
