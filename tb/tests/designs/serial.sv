// One multiplier that works through a tile a term at a time, on the falling clock edge if asked.
// It knows only that a sum has three terms, so the rows and columns may come in any order.
module serial #(
  parameter bit FallingEdge = 0
) (
  input  logic    clk,
  input  logic    rst,
  input  int      fault,
  input  logic    in_valid,
  input  byte     x,
  input  byte     w,
  input  shortint bias,
  output logic    out_valid,
  output int      sum
);
  typedef enum int {
    KeepsFirstBias = 1
  } fault_e;

  logic [1:0] k_q;
  logic       seen_q, active_edge;
  shortint    bias_q;

  assign active_edge = clk ^ FallingEdge;

  always_ff @(posedge active_edge) begin
    out_valid <= in_valid && k_q == 2;
    if (in_valid) begin
      k_q <= k_q == 2 ? 0 : k_q + 1;
      if (!seen_q) {bias_q, seen_q} <= {bias, 1'b1};
      if (k_q != 0) sum <= sum + x * w;
      else sum <= (fault == KeepsFirstBias && seen_q ? int'(bias_q) : int'(bias)) + x * w;
    end
    if (rst) {k_q, seen_q, out_valid} <= 0;
  end
endmodule
