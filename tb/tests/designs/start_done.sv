// A start/done dot product that reads one element a cycle straight from its ports.
module start_done (
  input  logic       clk,
  input  logic       rst,
  input  int         fault,
  input  logic       start,
  input  logic [2:0] length_minus_1,
  input  byte        x[8],
  input  byte        w[8],
  output logic       done,
  output int         sum
);
  typedef enum int {
    NeedsARest = 1,
    DoneForTwoCycles = 2,
    StopsAtSeven = 3
  } fault_e;

  logic [2:0] index_q;
  logic       busy_q, resting_q, final_term;

  assign final_term = index_q == length_minus_1 || fault == StopsAtSeven && index_q == 6;

  always_ff @(posedge clk) begin
    index_q   <= busy_q ? index_q + 1 : 0;
    sum       <= busy_q ? sum + x[index_q] * w[index_q] : 0;
    busy_q    <= busy_q ? !final_term : start && !(fault == NeedsARest && resting_q);
    done      <= busy_q && final_term || fault == DoneForTwoCycles && done && !resting_q;
    resting_q <= done;
    if (rst) {busy_q, done, resting_q} <= 0;
    else if (fault == 0 && (busy_q || done))
      assert (!start) else $error("promise: no start until the cycle after the result");
  end
endmodule
