// Dot product of two uint8 vectors with zero points, behind the start/done handshake of HLS tools.
// It takes one element a cycle, so the arguments must stay steady from ap_start to ap_done.
module hls_dot #(
  parameter int MaxLength = 8
) (
  input  logic                           ap_clk,
  input  logic                           ap_rst,
  input  logic                           ap_start,
  output logic                           ap_done,
  input  logic [7:0]                     a[MaxLength],
  input  logic [7:0]                     b[MaxLength],
  input  logic [7:0]                     a_zero,
  input  logic [7:0]                     b_zero,
  input  logic [$clog2(MaxLength+1)-1:0] length,
  output logic signed [31:0]             ap_return
);
  logic [$clog2(MaxLength)-1:0] index_q;
  logic signed [8:0]            a_centred, b_centred;  // Centring needs a ninth bit.
  logic                         busy_q, final_term;

  assign a_centred  = 9'(a[index_q]) - 9'(a_zero);
  assign b_centred  = 9'(b[index_q]) - 9'(b_zero);
  assign final_term = 32'(index_q) + 1 == 32'(length);

  always_ff @(posedge ap_clk) begin
    index_q   <= busy_q ? index_q + 1'b1 : '0;
    ap_return <= busy_q ? ap_return + 32'(a_centred) * 32'(b_centred) : 0;
    busy_q    <= !ap_rst && (busy_q ? !final_term : ap_start);
    ap_done   <= !ap_rst && busy_q && final_term;
  end
endmodule
