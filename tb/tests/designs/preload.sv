// Loads two weights, one a beat, and then multiplies three vectors by them.
// The vectors have no `ready`: the design relies on their coming after the weights.
module preload (
  input  logic clk,
  input  logic rst,
  input  int   fault,
  input  logic w_valid,
  output logic w_ready,
  input  byte  w,
  input  logic x_valid,
  input  logic x_last,
  input  byte  x[2],
  output logic sum_valid,
  output int   sum
);
  typedef enum int {
    NeedsACycleToSettle = 1,
    TakesNextWeightsEarly = 2
  } fault_e;

  byte        w_q[2], settled_q[2];
  logic [1:0] loaded_q;

  assign w_ready = loaded_q < 2 || fault == TakesNextWeightsEarly;

  always_ff @(posedge clk) begin
    foreach (w_q[k]) settled_q[k] <= w_q[k];
    sum_valid <= x_valid;
    if (fault == NeedsACycleToSettle) sum <= x[0] * settled_q[0] + x[1] * settled_q[1];
    else sum <= x[0] * w_q[0] + x[1] * w_q[1];
    if (w_valid && w_ready) begin
      w_q[0]   <= w_q[1];
      w_q[1]   <= w;
      loaded_q <= loaded_q + 1;
    end
    if (x_valid && x_last) loaded_q <= 0;
    if (rst) {loaded_q, sum_valid} <= 0;
    else if (x_valid && fault == 0)
      assert (loaded_q == 2) else $error("promise: these beats come after the weights");
  end
endmodule
