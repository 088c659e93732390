// Subtracts b from four bytes, two at a time, as HLS would: through both ports of each RAM, in a pipeline that stops now
// and then. The RAM that it reads has a latency of 2, and stops with it.
module two_ports (
  input  logic       clk, rst,
  input  int         fault,
  input  logic       start,
  output logic       ready, done,
  input  byte        b,
  output logic [1:0] a_address0, a_address1, c_address0, c_address1,
  output logic       a_ce, c_we0, c_we1,
  input  byte        a_q0, a_q1,
  output logic [8:0] c_d0, c_d1
);
  typedef enum int {
    SecondPortSticks = 1,
    ScribblesLater = 2,
    Collides = 3,
    WritesOnlyWhenIdle = 4,
    // The rest are right.
    WritesTheSameAgain = 5
  } fault_e;

  logic [1:0] time_q, dice_q;
  logic [8:0] idle_q, last_q;
  logic       busy_q;

  wire stores   = a_ce && time_q[1];
  wire rewrites = fault == WritesTheSameAgain && idle_q < 3 || fault == ScribblesLater && idle_q == 300 ||
                  fault == WritesOnlyWhenIdle && idle_q == 2;

  assign a_ce       = busy_q && dice_q != 0;
  assign a_address0 = {time_q[0], 1'b0};
  assign a_address1 = {time_q[0] && fault != SecondPortSticks, 1'b1};
  assign c_we0      = stores;
  assign c_we1      = busy_q ? stores && !(fault == WritesOnlyWhenIdle && ready) : rewrites && !start;
  assign c_address0 = a_address0;
  assign c_address1 = busy_q ? {time_q[0], fault != Collides} : 2'd3;
  assign c_d0       = 9'(a_q0) - 9'(b);
  assign c_d1       = busy_q ? 9'(a_q1) - 9'(b) + 9'(fault == Collides) : last_q ^ 9'(fault == ScribblesLater);
  assign ready      = stores && time_q[0];
  assign done       = ready;

  always_ff @(posedge clk) begin
    dice_q <= dice_q == 2 ? 0 : dice_q + 1;
    idle_q <= busy_q ? 0 : idle_q + 9'(idle_q != '1);
    busy_q <= start && !ready;
    if (a_ce) time_q <= time_q + 1;
    if (ready) last_q <= c_d1;
    if (rst) {idle_q, busy_q, time_q, dice_q} <= {9'h1ff, 5'd0};
  end
endmodule
