// A dot product whose x, w, and bias with shift, arrive on three streams. The sum and the output
// leave on two more. A copy of the sum's stream lies inside a generate block.
module channels
  import arith_pkg::*;
(
  input  logic       clk,
  input  logic       rst,
  input  int         fault,
  input  logic       x_valid,
  output logic       x_ready,
  input  logic       x_last,
  input  byte        x,
  input  logic       w_valid,
  output logic       w_ready,
  input  byte        w,
  input  logic       b_valid,
  output logic       b_ready,
  input  shortint    bias,
  input  logic [3:0] shift,
  output logic       sum_valid,
  input  logic       sum_ready,
  output int         sum,
  output logic       out_valid,
  input  logic       out_ready,
  output byte        out
);
  typedef enum int {
    AssumesWIsThere = 1,
    AssumesBiasIsThere = 2,
    OutputsShareReady = 3,
    InnerSumWrong = 4
  } fault_e;

  int   sum_d, part_q;
  logic step;

  assign step = x_valid && (w_valid || fault == AssumesWIsThere) &&
                (!x_last || (b_valid || fault == AssumesBiasIsThere) && !sum_valid && !out_valid);
  assign {x_ready, w_ready, b_ready} = {step, step, step && x_last};
  assign sum_d = part_q + x * w + (x_last ? int'(bias) : 0);

  always_ff @(posedge clk) begin
    if (sum_ready) sum_valid <= 0;
    if (fault == OutputsShareReady ? sum_ready : out_ready) out_valid <= 0;
    if (step) part_q <= x_last ? 0 : sum_d;
    if (step && x_last) begin
      sum <= sum_d;
      out <= byte'(saturate(round(HalfEven, wide_t'(sum_d), int'(shift)), 8));
      {sum_valid, out_valid} <= 2'b11;
    end
    if (rst) {part_q, sum_valid, out_valid} <= 0;
  end

  for (genvar i = 0; i < 2; i++) begin : g_tap
    channels_tap u_tap (
      .valid_i(sum_valid),
      .ready_i(sum_ready),
      .sum_i  (sum + int'(i == 0 || fault == InnerSumWrong))
    );
  end
endmodule

// Drives nothing, so an optimiser would remove its signals.
/* verilator lint_off DECLFILENAME */
/* verilator lint_off UNUSEDSIGNAL */
module channels_tap (
  input logic valid_i,
  input logic ready_i,
  input int   sum_i
);
  logic valid, stall;
  int   sum;
  assign {valid, stall, sum} = {valid_i, !ready_i, sum_i};
endmodule
