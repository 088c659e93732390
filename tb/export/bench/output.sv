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
