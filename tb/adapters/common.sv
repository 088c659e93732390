// What the adapters share. An adapter stands between the harness's channels and the design, in a model and in an
// exported bench alike, so it is Verilog-2001. Each has the harness's clock, reset and enable, and reports a break of
// the protocol with `BITEXACT_FAULT((format, values)), which its host defines. While `calm` is high it shows real values
// in place of junk, so that the design's assertions can be judged.
//
// A bus master has no timing of its own. `waits` says in each cycle what it holds back, and `met` where that made a
// difference. Both have one bit for each BusWait: from the lowest, request, data, reply, until_valid and filler.

// New junk in each enabled cycle. It starts again at each reset, so that a saved case meets the same.
module bitexact_junk #(
  parameter        WIDTH = 1,
  parameter [63:0] SEED  = 64'h9e3779b97f4a7c15
) (
  input  wire             clock, reset, enable,
  output wire [WIDTH-1:0] junk
);
  localparam COPIES = WIDTH / 64 + 1;

  reg  [63:0]          state;
  wire [63:0]          first  = state ^ (state << 13);
  wire [63:0]          second = first ^ (first >> 7);
  wire [64*COPIES-1:0] copies = {COPIES{state}};

  assign junk = copies[WIDTH-1:0];

  initial state = SEED;
  always @(posedge clock)
    if (reset) state <= SEED;
    else if (enable) state <= second ^ (second << 17);
endmodule

// The waits of a bus in a saved case that does not list them. Each transfer draws a mood: half go at full rate, and the
// others wait a little or a lot.
module bitexact_own_waits (
  input  wire       clock, reset, enable,
  input  wire       answer,
  output wire [4:0] waits
);
  wire [14:0] dice;
  reg  [2:0]  mood;
  wire [2:0]  next_mood = dice[14:12];
  wire [2:0]  drawn     = mood < 4 ? 3'd0 : mood < 7 ? dice[2:0] : dice[2:0] | dice[5:3] | dice[8:6];

  bitexact_junk #(15, 64'hd1b54a32d192ed03) u_dice (clock, reset, enable, dice);

  assign waits = {drawn[1], next_mood == 3 || next_mood == 6, drawn};

  always @(posedge clock)
    if (reset) mood <= 3'd5;
    else if (enable && answer) mood <= next_mood;
endmodule

// Takes a bus's replies, and holds the design to the rules of valid and ready.
module bitexact_reply #(
  parameter NAME      = "",
  parameter WIDTH     = 1,
  parameter HAS_READY = 1
) (
  input  wire             clock, reset, enable,
  input  wire [7:0]       step,
  input  wire             due,     // A reply may be there.
  input  wire             answer,  // A transfer ends.
  input  wire [1:0]       waits,   // The bits of until_valid and reply.
  output wire [1:0]       met,
  input  wire             valid,
  input  wire [WIDTH-1:0] payload,
  output wire             ready
);
  reg             waited;
  reg             shy;  // Ready waits for valid. That lasts for a whole transfer, or a design could outwait it.
  reg [WIDTH-1:0] held;

  assign ready = !HAS_READY || !reset && !waits[0] && (waited || !shy);
  assign met   = valid ? {shy && !waited, waits[0]} : 2'b00;

  always @(posedge clock)
    if (reset) begin
      {waited, shy} <= 0;
    end else if (enable) begin
      waited <= valid && !ready;
      held   <= payload;
      if (answer) shy <= waits[1];
      if (valid !== 1'b0 && !due)
        `BITEXACT_FAULT(("At step %0d, %0s is valid before its request was made and taken.", step, NAME))
      else if (waited && valid !== 1'b1)
        `BITEXACT_FAULT(("At step %0d, %0s was withdrawn before ready took it.", step, NAME))
      else if (waited && payload !== held)
        `BITEXACT_FAULT(("At step %0d, %0s changed while it waited for ready.", step, NAME))
    end
endmodule
