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
  parameter        QUIET_IDLE       = 0,      // Idle inputs carry their next beat, not junk.
  parameter        SETTLE_CYCLES    = 0,      // From a change of configuration to the next beat.
  parameter        FREE_RUNNING     = 0,      // The design takes idle cycles for cases, and gives results for them.
  parameter        PATIENCE         = 10000,  // Cycles without progress that count as a hang.
  parameter [31:0] INPUTS           = 0,      // The bits of a stall mask that are valids,
  parameter [31:0] OUTPUTS          = 0,      // those that are readies,
  parameter [31:0] AWAITED          = 0       // and the readies and waits of a bus that the design may wait out.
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
