// A dot product, two terms a beat, with twelve stages and a deep queue behind it. Its faults show only beside a
// patient, slow or long-lived neighbour. Some registers have initial values, so that only a reset can betray them.
module buffered (
  input  logic        clk,
  input  logic        rst,
  input  int          fault,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [9:0]  terms,
  input  byte         x[2],
  input  byte         w[2],
  output logic        out_valid,
  input  logic        out_ready,
  output logic [25:0] sum
);
  typedef enum int {
    ValidGatedByReady = 1,
    StagesWaitForReady = 2,
    NeverPushesBack = 3,
    ReadyWhileAsleep = 4,
    RaceIntoSleep = 5,
    SleepClearsSum = 6,
    DropsOldResult = 7,
    ComparesCounts = 8,
    FullLostAtWrap = 9,
    WrongAtWrap = 10,
    FullSurvivesReset = 11,
    SevenSurviveReset = 12,
    LastStageSurvivesReset = 13,
    UsesWholeBeat = 14,
    LocksOntoRate = 15,
    StarvesInLongSum = 16,
    // The rest are right, if the design file says enough.
    RegistersReset = 17,
    ResetFlushesStages = 18
  } fault_e;

  localparam int Stages = 12;
  localparam logic [15:0] Room = 16'd3000;

  logic [25:0]       sum_d, sum_q, stage_q[Stages], queue_q[4096];
  logic [Stages-1:0] busy_q = 0;
  logic [15:0]       accepted_q = 0, made_q = 0, sent_q = 0, idle_q, waited_q, spacing_q, steady_q;
  logic [9:0]        done_q;
  logic              rst_q, reset, full_q = 0, full, asleep, taken, used, is_last, moves, sent, expired;

  assign reset    = fault == RegistersReset ? rst_q : rst;
  assign asleep   = idle_q >= 16'd3000;
  assign full     = fault == FullLostAtWrap ? 32'(accepted_q) == 32'(sent_q) + 32'(Room) : accepted_q - sent_q == Room;
  assign moves    = fault != StagesWaitForReady || out_ready;
  assign in_ready = moves && (!full && !full_q || fault == NeverPushesBack) && (!asleep || fault == ReadyWhileAsleep);
  assign taken    = in_valid && in_ready;
  assign used     = taken && !asleep && !(fault == RaceIntoSleep && idle_q == 16'd1023);
  assign is_last  = done_q + 10'd2 >= terms;

  assign out_valid = (fault == ComparesCounts ? made_q > sent_q : made_q != sent_q) &&
                     (fault != ValidGatedByReady || out_ready);
  assign sent      = out_valid && out_ready;
  assign expired   = fault == DropsOldResult && waited_q == 16'd4000;
  assign sum       = queue_q[sent_q[11:0]] + 26'(fault == WrongAtWrap && sent_q == 16'hffff);

  always_comb begin
    sum_d = sum_q + 26'(x[0]) * 26'(w[0]);
    if (done_q + 10'd1 < terms || fault == UsesWholeBeat) sum_d += 26'(x[1]) * 26'(w[1]);
    if (fault == LocksOntoRate && steady_q > 16'd20 && spacing_q == 16'd10) sum_d += 1;
    if (fault == StarvesInLongSum && steady_q > 16'd20 && spacing_q == 16'd3 && done_q > 10'd40) sum_d += 1;
  end

  always_ff @(posedge clk) begin
    rst_q    <= rst;
    idle_q   <= in_valid ? 0 : idle_q + 16'(!asleep);
    waited_q <= out_valid && !out_ready ? waited_q + 1 : 0;
    full_q   <= fault == FullSurvivesReset && full && !sent || full_q && !sent;
    if (fault == SleepClearsSum && asleep) sum_q <= 0;
    if (used) begin
      sum_q     <= is_last ? 0 : sum_d;
      done_q    <= is_last ? 0 : done_q + 10'd2;
      spacing_q <= idle_q;
      steady_q  <= idle_q == spacing_q ? steady_q + 1 : 0;
      if (is_last) accepted_q <= accepted_q + 1;
    end
    if (moves) begin
      busy_q     <= {busy_q[Stages-2:0], used && is_last && !reset};
      stage_q[0] <= sum_d;
      for (int i = 1; i < Stages; i++) stage_q[i] <= stage_q[i-1];
      if (busy_q[Stages-1]) begin
        queue_q[made_q[11:0]] <= stage_q[Stages-1];
        made_q <= made_q + 1;
      end
    end
    if (sent || expired) sent_q <= sent_q + 1;
    if (reset) begin
      {sum_q, done_q, idle_q, waited_q, spacing_q, steady_q} <= 0;
      if (fault != ResetFlushesStages) busy_q <= 0;
      if (fault == LastStageSurvivesReset) busy_q[Stages-1] <= busy_q[Stages-1];
      if (fault == SevenSurviveReset && made_q - sent_q == 16'd7 && busy_q == 0) sent_q <= sent_q;
      else {accepted_q, made_q, sent_q} <= 0;
    end
  end
endmodule
