// Two dot products with a clock enable and no handshake: every enabled cycle adds a term, so idle
// cycles must carry zero products. The tie `stages` is the latency of column 0; column 1 follows it.
module pipeline (
  input  logic clk,
  input  logic rst,
  input  logic enable,
  input  logic inverted,  // Makes `enable` active low.
  input  int   fault,
  input  int   stages,
  input  logic last,
  input  byte  x,
  input  byte  w[2],
  output int   sum
);
  typedef enum int {
    SumIgnoresEnable = 1,
    OutputIgnoresEnable = 2,
    LastIgnoresEnable = 3,
    GapBetweenColumns = 4,
    ResetLeavesSum = 5
  } fault_e;
  localparam int XZero = 3, WZero = -2;

  logic [1:0][31:0] sum_d, sum_q;
  logic [7:0][31:0] line_d, line_q;  // Element i leaves in i cycles.
  int               reset_cycles = 0;
  logic             enabled;

  assign enabled = enable ^ inverted;
  assign sum     = line_d[0];

  always_comb begin
    foreach (w[c]) sum_d[c] = sum_q[c] + (int'(x) - XZero) * (int'(w[c]) - WZero);
    line_d = line_q;
    if (last) begin
      line_d[stages] = sum_d[0];
      line_d[stages+(fault == GapBetweenColumns ? 2 : 1)] = sum_d[1];
    end
  end

  always_ff @(posedge clk) begin
    if (enabled || fault == SumIgnoresEnable) sum_q <= last ? 0 : sum_d;
    else if (last && fault == LastIgnoresEnable) sum_q <= 0;
    if (enabled) line_q <= line_d >> 32;
    else if (fault == OutputIgnoresEnable) line_q <= line_q >> 32;
    if (enabled && rst) sum_q <= fault == ResetLeavesSum ? sum_q : 0;

    if (enabled) reset_cycles <= rst ? reset_cycles + 1 : 0;
    if (enabled && !rst)
      assert (reset_cycles == 0 || reset_cycles == 4)
      else $error("promise: reset is held for 4 enabled cycles, not %0d", reset_cycles);
  end
endmodule
