// What the adapters share. An adapter stands between the harness's channels and the design, in a model and in an
// exported bench alike, so it is Verilog-2001. Each has the harness's clock, reset and enable, and reports a break of
// the protocol with `BITEXACT_FAULT((format, values)), which its host defines.

// New junk in each enabled cycle. It starts again at each reset, so that a saved case meets the same timing.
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

// When a bus master holds back. Each transfer draws a mood: half go at full rate, and the others wait a little or a lot.
module bitexact_waits (
  input  wire       clock, reset, enable,
  input  wire       answer,  // A transfer ends.
  output wire [2:0] waits,   // Three independent reasons to wait in this cycle.
  output wire       shy      // Ready is raised only after valid has been seen.
);
  wire [14:0] dice;
  reg  [2:0]  mood;

  bitexact_junk #(15, 64'hd1b54a32d192ed03) u_dice (clock, reset, enable, dice);

  assign waits = mood < 4 ? 3'd0 : mood < 7 ? dice[2:0] : dice[2:0] | dice[5:3] | dice[8:6];
  assign shy   = mood == 3 || mood == 6;

  always @(posedge clock)
    if (reset) mood <= 3'd5;
    else if (enable && answer) mood <= dice[14:12];
endmodule

// Takes a bus's replies, and holds the design to the rules of valid and ready.
module bitexact_reply #(
  parameter NAME      = "",
  parameter WIDTH     = 1,
  parameter HAS_READY = 1
) (
  input  wire             clock, reset, enable,
  input  wire [7:0]       step,
  input  wire             due,  // A reply may be there.
  input  wire             waits, shy,
  input  wire             valid,
  input  wire [WIDTH-1:0] payload,
  output wire             ready
);
  reg             waited;
  reg [WIDTH-1:0] held;

  assign ready = !HAS_READY || !reset && !waits && (waited || !shy);

  always @(posedge clock)
    if (reset) begin
      waited <= 1'b0;
    end else if (enable) begin
      waited <= valid && !ready;
      held   <= payload;
      if (valid !== 1'b0 && !due)
        `BITEXACT_FAULT(("At step %0d, %0s is valid before its request was made and taken.", step, NAME))
      else if (waited && valid !== 1'b1)
        `BITEXACT_FAULT(("At step %0d, %0s was withdrawn before ready took it.", step, NAME))
      else if (waited && payload !== held)
        `BITEXACT_FAULT(("At step %0d, %0s changed while it waited for ready.", step, NAME))
    end
endmodule
