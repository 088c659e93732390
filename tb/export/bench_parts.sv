// The parts of a bench that `bitexact export` writes. They are the same for every design, and are Verilog-2001.
//
// One process, in bench_run, does everything: it moves the clock and calls the tasks of the other parts. Inputs change
// a tenth of a period after the clock edge, and outputs are read a twentieth before the next, so nothing can race.
`timescale 1ns / 1ps

// A file of vectors. Its checksum is in the bench, so one that is missing, cut off or from another export fails.
module bench_file #(
  parameter        FILE  = "",
  parameter        WIDTH = 1,
  parameter        DEPTH = 1,
  parameter [31:0] SUM   = 0
) ();
  reg [WIDTH-1:0]  word [0:DEPTH > 0 ? DEPTH - 1 : 0];
  reg [WIDTH+31:0] padded;
  reg [31:0]       sum;
  integer          line, low;

  initial begin
    if (DEPTH > 0) $readmemh(FILE, word);
    sum = 0;
    for (line = 0; line < DEPTH; line = line + 1) begin
      padded = word[line];
      for (low = 0; low < WIDTH; low = low + 32) sum = sum * 32'd16777619 + padded[low +: 32] + 32'd1;
    end
    if (sum !== SUM) begin
      $display("%0s is missing, cut off or changed. Run in the folder that has it, or export again.", FILE);
      bench.u_run.fail;
    end
  end
endmodule

// Plays the segments one after another. A segment is a run of cases under one pattern of stalls, after which the
// design is empty.
module bench_run #(
  parameter        PERIOD           = 100,
  parameter        SEGMENTS         = 1,
  parameter        LONGEST_RUN      = 1,
  parameter [63:0] VALUES           = 0,      // How many must have been compared in the end.
  parameter        HAS_RESET        = 0,
  parameter        RESET_CYCLES     = 4,
  parameter        IDLE_AFTER_RESET = 1,      // No valid in the first enabled cycle.
  parameter        SETTLE_CYCLES    = 0,      // From a change of configuration to the next beat.
  parameter        FREE_RUNNING     = 0,      // The design takes idle cycles for cases, and gives results for them.
  parameter        PATIENCE         = 10000,  // Cycles without progress that count as a hang.
  parameter [31:0] INPUTS           = 0,      // The bits of a stall mask that are valids,
  parameter [31:0] OUTPUTS          = 0,      // those that are readies,
  parameter [31:0] AWAITED          = 0       // and the readies that the design may wait for.
) (
  output reg clock, reset, enable
);
  // A line of segments.hex, and one of pauses.hex.
  reg [31:0] first_case, cases, laps, first_stall, stall_count, first_pause, pause_count, waits_for_valid, reset_after;
  reg [3:0]  resets_first, repeats_stalls, idles_long;
  reg [31:0] pause_signals, pause_cases, pause_beats, pause_cycles;

  // Cases are numbered from 0 within the segment. Those below `started` have been offered on some input, those below
  // `taken` were taken on all, those below `finished` have given all their results, and those below `configured` can
  // run under the configuration of case `configuration`.
  integer    size, first, started, taken, finished, configuration, configured;
  integer    now, settled_at, progress_at, withheld_at;  // In enabled cycles.
  integer    taken_at [0:LONGEST_RUN-1];
  reg [31:0] stalls;           // What is withheld in this cycle.
  reg [31:0] waiting;          // The outputs that had valid without ready in the last enabled cycle.
  reg        paused;           // The pause withholds something in this cycle.
  reg        compares;         // Not in a pass that a reset cuts off.
  reg        leaving_reset, ended;
  reg [63:0] cycle, compared;
  integer    segment, junk_seed, all_taken, all_finished;

  // The line of the vector files that has case `number`.
  function integer line_of(input integer number);
    line_of = first_case + number % cases;
  endfunction

  task fail;
    begin
      if (cycle > 0) $display("In cycle %0d, at %0d ns; segment %0d of %0d.", cycle, $time, segment + 1, SEGMENTS);
      conclude("FAIL");
    end
  endtask

  task conclude(input [31:0] verdict);
    begin
      ended = 1;
      $display("%s", verdict);
      $finish(0);
      forever #(PERIOD);  // Some simulators go on to the end of the time step.
    end
  endtask

  task wait_for_outputs;
    begin
      #(PERIOD * 0.4) clock = 0;
      #(PERIOD * 0.45);
    end
  endtask

  task end_cycle;
    begin
      #(PERIOD * 0.05) clock = 1;
      #(PERIOD * 0.1) cycle = cycle + 1;
    end
  endtask

  task reconfigure;
    begin
      configuration = configured;
      configured = configured + 1;
      while (configured < size && bench.u_configurations.word[line_of(configured)] ==
                                  bench.u_configurations.word[line_of(configuration)])
        configured = configured + 1;
      settled_at = now + SETTLE_CYCLES;
    end
  endtask

  // Makes case `number` the next to be sent. A design without a reset gets those cycles to empty itself.
  task start_at(input integer number, input with_reset);
    begin
      {first, started, taken, finished, configured} = {5{number}};
      waiting = 0;
      reconfigure;
      bench.rewind;
      if (with_reset) begin
        reset = 1;
        enable = 1;
        // Reset must not depend on ready. A run with many pauses is the one that fills a deep design, which stays full.
        stalls = HAS_RESET && (cycle[0] || pause_count > 1) ? OUTPUTS : 0;
        repeat (RESET_CYCLES) begin
          bench.drive;
          wait_for_outputs;
          end_cycle;
        end
        reset = 0;
        leaving_reset = HAS_RESET && IDLE_AFTER_RESET;
        settled_at = FREE_RUNNING ? now : now + SETTLE_CYCLES - RESET_CYCLES;
      end
    end
  endtask

  // Drives the segment from case `first` on. With `cut_off`, only until a pause ends or for `reset_after` cycles.
  task play(input cut_off);
    integer cycles, pause, rested, idle_until;
    begin
      compares = !cut_off;
      {cycles, pause, rested} = 0;
      idle_until = -1;
      progress_at = now;
      while (now != idle_until && !(cut_off && (cycles == reset_after || pause > 0))) begin
        stalls = leaving_reset ? INPUTS : 0;
        if (cycles < stall_count || repeats_stalls)
          stalls = stalls | bench.u_stalls.word[first_stall + cycles % stall_count];
        {pause_signals, pause_cases, pause_beats, pause_cycles} =
            pause < pause_count ? bench.u_pauses.word[first_pause + pause] : 0;
        paused = 0;
        enable = !stalls[0];
        if (finished == configured && taken == configured && configured < size) reconfigure;
        bench.drive;
        wait_for_outputs;

        if (enable) begin
          leaving_reset = 0;
          all_taken = size;
          bench.watch_inputs;
          for (taken = taken; taken < all_taken; taken = taken + 1) taken_at[taken] = now;
          all_finished = size;
          bench.watch_outputs;
          finished = all_finished;
          now = now + 1;

          // Time stands still for a design that waits for a ready which is withheld.
          if (stalls & AWAITED) withheld_at = (withheld_at > progress_at ? withheld_at : progress_at) + 1;
          if (paused || withheld_at > now) withheld_at = now;
          rested = paused && progress_at != now ? rested + 1 : 0;
          if (paused && rested >= pause_cycles) begin
            pause = pause + 1;
            rested = 0;
          end

          if (finished == size && taken == size) begin
            if (idle_until < 0) idle_until = now + (idles_long ? 64 + 2 * (now - taken_at[size-1]) : 2);
          end else if (now - progress_at > PATIENCE && now - withheld_at > PATIENCE) begin
            $display("Nothing moved for %0d cycles: %0d cases were offered, %0d taken and %0d answered.", PATIENCE,
                     started - first, taken - first, finished - first);
            fail;
          end
        end
        end_cycle;
        cycles = cycles + 1;
      end
    end
  endtask

  // Adds the pause to the stalls of a channel that has moved so many cases, and beats of the next.
  task apply_pause(input [31:0] signal, input integer next_case, input integer beat);
    if (next_case - first > pause_cases || next_case - first == pause_cases && beat >= pause_beats) begin
      stalls = stalls | signal;
      paused = 1;
    end
  endtask

  initial begin
    {clock, reset, enable, leaving_reset} = 0;
    {now, withheld_at, cycle, compared} = 0;
    junk_seed = 1;
    if ($test$plusargs("dump")) begin
      $dumpfile("bench.vcd");
      $dumpvars(0, bench);
    end
    #(PERIOD * 0.1) cycle = 1;
    for (segment = 0; segment < SEGMENTS; segment = segment + 1) begin
      {first_case, cases, laps, first_stall, stall_count, first_pause, pause_count, waits_for_valid, reset_after,
       resets_first, repeats_stalls, idles_long} = bench.u_segments.word[segment];
      size = cases * laps;
      if (reset_after > 0) begin
        start_at(size / 2, resets_first != 0);
        play(1);
      end
      start_at(0, resets_first != 0 || reset_after > 0);
      play(0);
    end
    $display("%0d of %0d values compared, in %0d cycles.", compared, VALUES, cycle - 1);
    conclude(compared === VALUES && compared != 0 ? "PASS" : "FAIL");
  end
endmodule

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
    begin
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

// The handshake of an output. It says which beat its fields are to compare.
module bench_output #(
  parameter        NAME         = "",
  parameter [31:0] STALL        = 0,   // Its bit of a stall mask.
  parameter [31:0] SHARING      = 0,   // The bits of the outputs that have the same ready.
  parameter        DRIVES_READY = 1,
  parameter        HAS_FIRST    = 0,
  parameter        HAS_LAST     = 0,
  parameter        BEATS        = 1,   // Of a case.
  parameter        LATENCY      = -1,  // Of an output without valid.
  parameter        LONGEST      = 0    // The delay of its last lane.
) (
  output reg accept,
  input      valid, ready, first, last
);
  integer next_case, beat;
  integer cases_out, out_then [0:LONGEST];  // Cases whose delayed lanes are out too, and next_case in recent cycles.
  integer line;                             // Of the beat that is taken in this cycle, or -1.
  reg     shown, waited;                    // A beat is there, and it was there in the last enabled cycle.
  integer i;

  initial accept = 0;

  task rewind;
    begin
      next_case = bench.u_run.first;
      beat = 0;
      for (i = 0; i <= LONGEST; i = i + 1) out_then[i] = next_case;
    end
  endtask

  task drive;
    begin
      if (!bench.u_run.reset) begin
        if (bench.u_run.pause_signals & STALL) bench.u_run.apply_pause(STALL, next_case, beat);
        if ((bench.u_run.waits_for_valid & STALL) != 0 && (bench.u_run.waiting & SHARING) == 0)
          bench.u_run.stalls = bench.u_run.stalls | STALL;
      end
      accept = (bench.u_run.stalls & STALL) == 0;
    end
  endtask

  task refuse(input [8*64-1:0] what);
    begin
      $display("On %0s, %0s (case %0d, beat %0d).", NAME, what, bench.u_run.line_of(next_case) + 1, beat + 1);
      bench.u_run.fail;
    end
  endtask

  task watch;
    begin
      waited = (bench.u_run.waiting & STALL) != 0;
      if (LATENCY >= 0) begin
        shown = next_case < bench.u_run.taken && bench.u_run.now >= bench.u_run.taken_at[next_case] + LATENCY;
      end else if (bench.u_run.FREE_RUNNING && next_case >= bench.u_run.started) begin
        shown = 0;
      end else begin
        if (^valid === 1'bx) refuse("valid is X or Z");
        if (!valid && waited) refuse("a result was withdrawn before ready took it");
        if (valid && next_case >= bench.u_run.started) refuse("valid is high with no case in flight");
        if (valid && ^ready === 1'bx) refuse("ready is X or Z");
        shown = valid;
      end

      line = -1;
      if (shown) begin
        if (HAS_FIRST && first !== (beat == 0)) refuse("first is wrong");
        if (HAS_LAST && last !== (beat == BEATS - 1)) refuse("last is wrong");
        if (LATENCY < 0 && !ready) begin
          bench.u_run.waiting = bench.u_run.waiting | STALL;
          if (DRIVES_READY) bench.u_run.withheld_at = bench.u_run.now;
        end else begin
          bench.u_run.waiting = bench.u_run.waiting & ~STALL;
          bench.u_run.progress_at = bench.u_run.now + 1;
          line = bench.u_run.line_of(next_case) * BEATS + beat;
          beat = (beat + 1) % BEATS;
          if (beat == 0) next_case = next_case + 1;
        end
      end

      out_then[bench.u_run.now % (LONGEST + 1)] = next_case;
      cases_out = out_then[(bench.u_run.now + 1) % (LONGEST + 1)];
      if (cases_out < bench.u_run.all_finished) bench.u_run.all_finished = cases_out;
    end
  endtask
endmodule

// A field of an output. A line of its file starts with a digit that is 1 if a true value is one that no lane can hold.
module bench_output_field #(
  parameter        NAME     = "",
  parameter        LANES    = 1,
  parameter        WIDTH    = 1,
  parameter        SIGNED   = 0,
  parameter        DELAY    = 0,
  parameter        SKEW     = 0,
  parameter        BEATS    = 1,
  parameter [BEATS*LANES-1:0] UNUSED = 0,  // The lanes of a case's beats that carry no value.
  parameter        FILE     = "",
  parameter        DEPTH    = 1,
  parameter [31:0] SUM      = 0
) (
  input [LANES*WIDTH-1:0] lanes
);
  localparam LONGEST = DELAY + (SKEW > 0 ? (LANES - 1) * SKEW : 0);

  bench_file #(FILE, 4 + LANES * WIDTH, DEPTH, SUM) u_file ();

  reg [LANES*WIDTH-1:0] held;
  integer               taken [0:LONGEST];  // The line of the beat that was taken in each recent cycle.
  integer               lane, due;

  function signed [WIDTH:0] number(input [WIDTH-1:0] bits);
    number = {SIGNED != 0 && bits[WIDTH-1], bits};
  endfunction

  task rewind;
    for (due = 0; due <= LONGEST; due = due + 1) taken[due] = -1;
  endtask

  task compare(input integer line);
    reg [WIDTH-1:0] got, expected;
    if (line >= 0 && !UNUSED[line % BEATS * LANES + lane] && u_file.word[line][LANES*WIDTH +: 4] !== 2) begin
      got = lanes[lane*WIDTH +: WIDTH];
      expected = u_file.word[line][lane*WIDTH +: WIDTH];
      if (u_file.word[line][LANES*WIDTH] !== 0) begin
        $display("%0s is wrong (case %0d, beat %0d): the true value does not fit in its %0d bits.", NAME,
                 line / BEATS + 1, line % BEATS + 1, WIDTH);
        bench.u_run.fail;
      end
      if (got !== expected) begin
        $display("%0s is wrong in lane %0d (case %0d, beat %0d): expected %0d, got %0d ('b%b).", NAME, lane,
                 line / BEATS + 1, line % BEATS + 1, number(expected), number(got), got);
        bench.u_run.fail;
      end
      bench.u_run.compared = bench.u_run.compared + 1;
    end
  endtask

  task watch(input integer line, input waited);
    begin
      if (LONGEST == 0) begin
        if (waited && lanes !== held) begin
          $display("%0s changed while it waited for ready.", NAME);
          bench.u_run.fail;
        end
        held = lanes;
        if (bench.u_run.compares && line >= 0) begin
          if (UNUSED == 0 && {4'd0, lanes} === u_file.word[line]) bench.u_run.compared = bench.u_run.compared + LANES;
          else for (lane = 0; lane < LANES; lane = lane + 1) compare(line);
        end
      end else if (bench.u_run.compares) begin
        due = bench.u_run.now % (LONGEST + 1);
        taken[due] = line;
        for (lane = 0; lane < LANES; lane = lane + 1)
          compare(taken[(due + LONGEST + 1 - DELAY - lane * SKEW) % (LONGEST + 1)]);
      end
    end
  endtask
endmodule
