// Two sums of products that start with a clear. Lane 1 comes a cycle after lane 0, with a valid of its own, and its
// result goes out a cycle later. Each fault is a habit that is right under one rule of pacing, or else plainly wrong.
module paced (
  input  logic        clk, rst,
  input  int          fault,
  input  logic        clear,
  input  logic [1:0]  valid,
  input  logic        last,
  input  logic [2:0]  index,
  input  logic [3:0]  x_high, x_low,
  input  byte         w0, w1,
  output logic [1:0]  done,
  output int          sum0, sum1
);
  typedef enum int {
    AddsWhenIdle = 1,
    ReadsAgain = 2,
    NeedsThreeCycles = 3,
    NeedsFourIdleCycles = 4,
    RestartsWhenIdle = 5,
    WrapsIndex = 6,
    SecondDoneEarly = 7,
    IgnoresClear = 8,
    // The rest are right.
    StartsAtIndexZero = 9
  } fault_e;

  byte        x, x_q;
  logic [3:0] since_q;
  logic       last_q, ended_q;

  wire by_index = fault == StartsAtIndexZero ? index == 0 : fault == WrapsIndex && index[1:0] == 0;
  wire too_soon = fault == NeedsThreeCycles && since_q < 3 || fault == NeedsFourIdleCycles && ended_q && since_q < 5;
  wire restarts = by_index || fault == RestartsWhenIdle && since_q > 1;
  wire clears   = clear && fault != IgnoresClear && fault != StartsAtIndexZero;

  assign x = {x_high, x_low};

  always_ff @(posedge clk) begin
    {x_q, last_q} <= {x, last};
    since_q       <= valid[0] ? 1 : since_q + 4'(since_q != 15);
    done          <= {fault == SecondDoneEarly ? valid[0] && last : valid[1] && last_q, valid[0] && last};
    if (valid[0]) ended_q <= last;
    if (valid[0] && !too_soon) sum0 <= (restarts ? 0 : sum0) + x * w0;
    else if (fault == AddsWhenIdle) sum0 <= sum0 + x * w0;
    if (valid[1]) sum1 <= sum1 + (fault == ReadsAgain && !valid[0] ? 32'(x) : 32'(x_q)) * w1;
    if (clears) sum0 <= 0;
    if (clear) sum1 <= 0;
    if (rst) {done, since_q} <= 6'd15;
  end
endmodule
