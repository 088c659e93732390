// Two dot products behind valid/ready. Finished sums wait in a queue and leave one column a beat.
// The tie `inverted` makes all four handshake signals active low.
module stream (
  input  logic        clk,
  input  logic        rst_n,
  input  int          fault,
  input  logic        inverted,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        in_first,
  input  logic        in_last,
  input  byte         x,
  input  byte         w[2],
  output logic        out_valid,
  input  logic        out_ready,
  output logic        out_first,
  output logic        out_last,
  output logic [21:0] sum
);
  typedef enum int {
    NeverValid = 1,
    NeverReady = 2,
    StuckAtZero = 3,
    LosesResult = 4,
    RepeatsResult = 5,
    ResultWhenIdle = 6,
    Reorders = 7,
    ChangesWhileStalled = 8,
    WithdrawsValid = 9,
    IgnoresReady = 10,
    OverwritesWhenFull = 11,
    WrongFirst = 12,
    WrongLast = 13,
    Deadlocks = 14,
    AddsWithoutValid = 15,
    LastWithoutValid = 16,
    FirstWithoutValid = 17,
    PowerUpOne = 18,
    PowerUpZero = 19,
    QueueNotReset = 20,
    QueueOnlyInitialised = 21,
    AssertionFires = 22,
    ValidInMidSum = 23,
    AssertionInMidSum = 24,
    // The rest are odd, but right.
    ReadyWaitsForValid = 25,
    NoisyInReset = 26,
    JunkWhileInvalid = 27,
    SlowToAnswer = 28,
    ReadyComesAndGoes = 29
  } fault_e;

  logic [1:0][21:0] sum_d, sum_q, queue_q[4];
  logic [2:0]       head_q, tail_q, known_head_q = 0, known_tail_q = 0, head, tail, held;
  logic [7:0]       results_q, quiet_q;
  logic [26:0]      refused_q;
  logic [2:0]       cycle_q = 0;
  logic [7:0]       beat_q;
  logic             col_q, stalled_q, never_reset_q;
  logic             offered, ready, valid, taken, sent, push, pop, rare;

  assign head    = fault == QueueOnlyInitialised ? known_head_q : head_q;
  assign tail    = fault == QueueOnlyInitialised ? known_tail_q : tail_q;
  assign held    = tail - head;
  assign rare    = results_q == 8'd20;
  assign offered = in_valid ^ inverted;
  assign taken   = offered && ready;
  assign sent    = valid && (out_ready ^ inverted || fault == IgnoresReady);
  assign push    = (taken || fault == LastWithoutValid && ready) && in_last ||
                   fault == ResultWhenIdle && quiet_q == 8'd6 && held == 0 && results_q != 0;
  assign pop     = sent && col_q;

  always_comb begin
    case (fault)
      NeverReady:         ready = 0;
      OverwritesWhenFull: ready = 1;
      Deadlocks:          ready = !rare && held < 4;
      ReadyWaitsForValid: ready = offered && held < 4;
      ReadyComesAndGoes:  ready = cycle_q != 0 && held < 4;
      default:            ready = held < 4;
    endcase
    case (fault)
      NeverValid:     valid = 0;
      WithdrawsValid: valid = held != 0 && !stalled_q;
      NoisyInReset:   valid = held != 0 || !rst_n;
      SlowToAnswer:   valid = held != 0 && (!rare || col_q || stalled_q || quiet_q > 100);
      default:        valid = held != 0;
    endcase
    foreach (w[c]) sum_d[c] = (in_first ? 0 : sum_q[c]) + 22'(x) * 22'(w[c]);
    sum = queue_q[head[1:0]][col_q];
    case (fault)
      StuckAtZero:         sum = 0;
      ChangesWhileStalled: if (out_ready == inverted) sum = ~sum;
      PowerUpOne:          sum += 22'(never_reset_q);
      PowerUpZero:         sum += 22'(!never_reset_q);
      JunkWhileInvalid:    if (!valid) sum = 22'(refused_q);
      default:             ;
    endcase
  end

  assign in_ready  = ready ^ inverted;
  assign out_valid = (valid || fault == ValidInMidSum && beat_q == 20) ^ inverted;
  assign out_first = !col_q && !(fault == WrongFirst && stalled_q);
  assign out_last  = col_q || fault == WrongLast && rare;

  always_ff @(posedge clk) begin
    never_reset_q <= never_reset_q;
    cycle_q       <= cycle_q + 1;
    if (taken) beat_q <= in_last ? 0 : beat_q + 1;
    stalled_q     <= valid && !sent;
    quiet_q       <= taken || sent ? 0 : quiet_q + 1;
    refused_q     <= {rst_n && offered && !ready, in_first, in_last, x, w[0], w[1]};
    if (taken || fault == AddsWithoutValid && ready) sum_q <= sum_d;
    else if (fault == FirstWithoutValid && in_first) sum_q <= 0;
    if (sent) col_q <= !col_q;
    if (pop) results_q <= results_q + 1;
    if (pop && !(fault == RepeatsResult && rare)) {head_q, known_head_q} <= {2{head + 3'd1}};
    if (push && fault == OverwritesWhenFull && held == 4) begin
      queue_q[tail[1:0]-2'd1] <= sum_d;
    end else if (push && !(fault == LosesResult && rare)) begin
      queue_q[tail[1:0]] <= sum_d;
      if (fault == Reorders && held == 3) begin
        queue_q[tail[1:0]]  <= queue_q[tail[1:0]-2'd1];
        queue_q[tail[1:0]-2'd1] <= sum_d;
      end
      {tail_q, known_tail_q} <= {2{tail + 3'd1}};
    end
    if (!rst_n) begin
      {head_q, beat_q, results_q, quiet_q, col_q, stalled_q} <= 0;
      {known_head_q, known_tail_q} <= {known_head_q, known_tail_q};
      if (fault != QueueNotReset) tail_q <= 0;
    end

    if (rst_n && refused_q[26])
      assert ({offered, in_first, in_last, x, w[0], w[1]} == refused_q)
      else $error("promise: an offered beat is held until it is taken");
    if (fault == AssertionFires && rst_n) assert (held < 4) else $error("the queue is full");
    if (fault == AssertionInMidSum && rst_n) assert (beat_q != 20) else $error("in mid-sum");
    if (fault == NoisyInReset) assert (rst_n) else $error("in reset");
  end
endmodule
