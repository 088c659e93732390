// The handshake of an input. It says what its fields are to show.
module bench_input #(
  parameter        NAME      = "",
  parameter [31:0] STALL     = 0,  // Its bit of a stall mask.
  parameter        HAS_VALID = 1,
  parameter        HAS_MARKS = 1,  // A first or a last.
  parameter        OVERLAP   = 1,
  parameter        INTERVAL  = 1,
  parameter        GAP       = 0,
  parameter        STALLS    = 1,  // There may be idle cycles inside a case.
  parameter        RESTS     = 0,  // Without valid it shows junk (0), zeros (1) or the latest beat (2).
  parameter        FILE      = "",  // For each case, the line of its first beat in the fields' files; then their end.
  parameter        DEPTH     = 1,
  parameter [31:0] SUM       = 0
) (
  output reg valid, first, last,
  input      ready
);
  localparam JUNK = 0, IDLE = 1, BEAT = 2, ZERO = 3, SAME = 4;

  bench_file #(FILE, 32, DEPTH, SUM) u_starts ();

  integer next_case, beat, beats;  // The next beat is number `beat` of that case's `beats`.
  integer idle_beats;              // Taken since the last reset or real beat.
  integer free_at;                 // The first cycle that INTERVAL and GAP leave for the next beat.
  reg     offering;
  integer shows, case_line, beat_line;

  initial {valid, first, last, free_at} = 0;

  function integer beats_of(input integer number);
    beats_of = u_starts.word[bench.u_run.line_of(number) + 1] - u_starts.word[bench.u_run.line_of(number)];
  endfunction

  task rewind;
    begin
      next_case = bench.u_run.first;
      beats = beats_of(next_case);
      beat = 0;
      offering = 0;
    end
  endtask

  task show(input integer what, input integer number, input integer beat_in_case);
    begin
      shows = what;
      case_line = bench.u_run.line_of(number);
      beat_line = u_starts.word[case_line] + beat_in_case;
      first = what == BEAT && beat_in_case == 0;
      last = what == BEAT && beat_line + 1 == u_starts.word[case_line + 1];
    end
  endtask

  task show_junk;
    if (bench.u_run.QUIET_IDLE) begin
      show(BEAT, next_case, beat);
      if (!offering) {first, last} = 0;
    end else begin
      shows = JUNK;
      {first, last} = $random(bench.u_run.junk_seed);
    end
  endtask

  // With `follows`, the input that goes before this one has sent the cases below `sent_before`.
  task offer(input follows, input integer sent_before);
    reg may_start;
    begin
      may_start = next_case < bench.u_run.configured && bench.u_run.now >= bench.u_run.settled_at &&
                  (!follows || sent_before > next_case) && (OVERLAP || bench.u_run.finished >= next_case);
      // A design that only counts beats takes idle ones for cases, so those must come whole.
      if (!follows && OVERLAP && !HAS_MARKS && idle_beats % beats != 0) may_start = 0;
      if (bench.u_run.now < free_at) begin
        bench.u_run.withheld_at = bench.u_run.now;
      end else if (beat != 0 || may_start) begin
        offering = !HAS_VALID || (bench.u_run.stalls & STALL) == 0 || !STALLS && beat != 0;
        if (!offering) bench.u_run.withheld_at = bench.u_run.now;
        if (offering && beat == 0) idle_beats = 0;
        if (offering && bench.u_run.started <= next_case) bench.u_run.started = next_case + 1;
      end
    end
  endtask

  task drive(input follows, input integer sent_before);
    begin
      if (bench.u_run.reset) begin
        idle_beats = 0;
      end else begin
        if (bench.u_run.pause_signals & STALL) bench.u_run.apply_pause(STALL, next_case, beat);
        if (bench.u_run.enable && !offering) offer(follows, sent_before);
      end
      valid = offering;
      if (RESTS != 0 && !offering) begin
        shows = RESTS == 1 ? ZERO : SAME;
        if (RESTS == 1 || bench.u_run.reset) {first, last} = 0;
      end else if (RESTS == 0 && !bench.u_run.enable) begin
        show_junk;
      end else if (offering) begin
        show(BEAT, next_case, beat);
      end else if (!OVERLAP && beat == 0 && next_case > bench.u_run.finished) begin
        show(BEAT, next_case - 1, beats_of(next_case - 1) - 1);  // The last beat is held until its result is out.
        if (!HAS_VALID) {first, last} = 0;
      end else if (HAS_VALID) begin
        show_junk;
      end else begin
        show(IDLE, next_case < bench.u_run.configured ? next_case : bench.u_run.configured - 1, 0);
      end
    end
  endtask

  task watch;
    begin
      if (^ready === 1'bx) begin
        $display("On %0s, ready is %b.", NAME, ready);
        bench.u_run.fail;
      end
      if (ready && offering) begin
        offering = 0;
        bench.u_run.progress_at = bench.u_run.now + 1;
        beat = beat + 1;
        if (beat == beats) begin
          next_case = next_case + 1;
          beats = beats_of(next_case);
          beat = 0;
        end
        free_at = bench.u_run.now + (beat == 0 && GAP >= INTERVAL ? GAP + 1 : INTERVAL);
      end else if (ready && !HAS_VALID) begin
        idle_beats = idle_beats + 1;
      end
      if (next_case < bench.u_run.all_taken) bench.u_run.all_taken = next_case;
    end
  endtask
endmodule

// A field of an input. Lane i comes DELAY + i * SKEW enabled cycles after its handshake.
module bench_input_field #(
  parameter        LANES    = 1,
  parameter        WIDTH    = 1,
  parameter        DELAY    = 0,
  parameter        SKEW     = 0,
  parameter        PER_BEAT = 1,  // The file has a line for each beat, not for each case.
  parameter        FILE     = "",
  parameter        DEPTH    = 1,
  parameter [31:0] SUM      = 0,
  // Of an operand without valid: for each case, a beat whose products are zero.
  parameter        IDLE_FILE  = "",
  parameter        IDLE_DEPTH = 0,
  parameter [31:0] IDLE_SUM   = 0
) (
  output reg [LANES*WIDTH-1:0] lanes
);
  localparam JUNK = 0, IDLE = 1, BEAT = 2, ZERO = 3, SAME = 4;
  localparam LONGEST = DELAY + (SKEW > 0 ? (LANES - 1) * SKEW : 0);

  bench_file #(FILE, LANES * WIDTH, DEPTH, SUM) u_file ();
  bench_file #(IDLE_FILE, LANES * WIDTH, IDLE_DEPTH, IDLE_SUM) u_idle ();

  reg [LANES*WIDTH-1:0] value, latest, delayed, past [0:LONGEST];
  integer               newest, i;

  initial {lanes, latest} = 0;

  task drive(input integer shows, input integer case_line, input integer beat_line);
    begin
      if (shows == JUNK) value = {(LANES * WIDTH + 31) / 32{$random(bench.u_run.junk_seed)}};
      else if (shows == ZERO) value = 0;
      else if (shows == SAME) value = latest;
      else if (shows == IDLE && IDLE_DEPTH > 0) value = u_idle.word[case_line];
      else value = u_file.word[PER_BEAT ? beat_line : case_line];
      latest = value;

      if (LONGEST == 0 || shows == JUNK && !bench.u_run.enable) begin
        lanes = value;
      end else if (bench.u_run.enable) begin
        if (bench.u_run.reset) for (i = 0; i <= LONGEST; i = i + 1) past[i] = value;
        newest = bench.u_run.now % (LONGEST + 1);
        past[newest] = value;
        for (i = 0; i < LANES; i = i + 1) begin
          value = past[(newest + LONGEST + 1 - DELAY - i * SKEW) % (LONGEST + 1)];
          delayed[i*WIDTH +: WIDTH] = value[i*WIDTH +: WIDTH];
        end
        lanes = delayed;
      end
    end
  endtask

  task configure;
    drive(BEAT, bench.u_run.line_of(bench.u_run.configuration), 0);
  endtask
endmodule
