// Passes a byte through in two cycles, by ways that need both phases of the clock, or a reset that has no edge.
// verilator lint_off LATCH
// verilator lint_off SYNCASYNCNET
module phases (
  input  logic clk,
  input  logic rst_n,
  input  int   fault,
  input  logic in_valid,
  input  byte  d,
  output logic out_valid,
  output byte  q
);
  typedef enum int {
    GateGlitches = 1,
    LatchSkipsAStage = 2,
    FinalCheckFails = 3,
    // The rest are right.
    HighLatch = 4,
    FallingEdge = 5
  } fault_e;

  byte first_q, falling_q, latched, low_latched, second_q;
  logic valid_q, held, gated_clk, run_q, stopped_clk, stray_q;

  always_latch if (!clk) held = valid_q;
  assign gated_clk = clk && (fault == GateGlitches ? valid_q : held);

  always_ff @(posedge clk) begin
    first_q   <= d;
    second_q  <= fault == FallingEdge ? falling_q : fault == HighLatch ? latched : low_latched;
    valid_q   <= rst_n && in_valid;
    out_valid <= rst_n && valid_q;
    run_q     <= rst_n && run_q;
  end
  // Two counts of the beats, which differ if the gated clock has an edge too many.
  byte edges_q, beats_q;
  always_ff @(posedge gated_clk or negedge rst_n)
    if (!rst_n) edges_q <= 0;
    else edges_q <= edges_q + 8'sd1;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) beats_q <= 0;
    else if (valid_q) beats_q <= beats_q + 8'sd1;
  always_ff @(negedge clk) falling_q <= first_q;
  always_latch if (clk) latched = first_q;
  always_latch if (!clk) low_latched = fault == LatchSkipsAStage ? d : first_q;

  // Its reset is active from power-up on half of the time, and its clock never runs.
  assign stopped_clk = clk && fault < 0;
  always_ff @(posedge stopped_clk or negedge run_q)
    if (!run_q) stray_q <= 0;
    else stray_q <= 1;

  assign q = second_q + (edges_q - beats_q) + byte'(stray_q);

  final if (fault == FinalCheckFails) $error("the books do not balance");
endmodule
