// The number of a beat within its case.
module bitexact_index #(
  parameter WIDTH = 1,
  parameter IDLE  = 0   // What it carries without valid: 0 is junk, 1 zero and 2 the last number.
) (
  input  wire             clock, reset, enable, calm,
  input  wire             valid, ready, first,
  output wire [WIDTH-1:0] index
);
  reg  [WIDTH-1:0] latest;
  wire [WIDTH-1:0] junk;

  bitexact_junk #(WIDTH) u_junk (clock, reset, enable, junk);

  assign index = valid ? (first ? 0 : latest + 1'b1) : IDLE == 0 && !calm ? junk : IDLE == 1 || reset ? 0 : latest;

  always @(posedge clock)
    if (reset) latest <= 0;
    else if (enable && valid && ready) latest <= index;
endmodule

// A valid for each lane: lane i has it DELAY + i * SKEW enabled cycles after the handshake.
module bitexact_lane_valids #(
  parameter LANES = 1,
  parameter DELAY = 0,
  parameter SKEW  = 0
) (
  input  wire             clock, reset, enable,
  input  wire             valid, ready,
  output wire [LANES-1:0] lanes
);
  localparam LONGEST = DELAY + (SKEW > 0 ? (LANES - 1) * SKEW : 0);

  reg  [LONGEST:0]   taken;
  wire [LONGEST+1:0] history = {reset ? {LONGEST + 1{1'b0}} : taken, valid};

  genvar i;
  generate
    for (i = 0; i < LANES; i = i + 1) begin : g_lane
      assign lanes[i] = history[DELAY + i * SKEW];
    end
  endgenerate

  always @(posedge clock)
    if (reset) taken <= 0;
    else if (enable) taken <= taken << 1 | (valid && ready);
endmodule

// Takes the valid of an output from the lane without a delay, and checks those of the others against it.
module bitexact_lane_check #(
  parameter NUMBER = 1,
  parameter LANES  = 1,
  parameter DELAY  = 0,
  parameter SKEW   = 0
) (
  input  wire             clock, reset, enable,
  input  wire [LANES-1:0] lanes,
  input  wire             ready,
  output wire             valid
);
  wire [LANES-1:0] expected;

  bitexact_lane_valids #(LANES, DELAY, SKEW) u_expected (clock, reset, enable, valid, ready, expected);

  assign valid = lanes[SKEW < 0 ? LANES - 1 : 0];

  always @(posedge clock)
    if (!reset && enable && lanes !== expected)
      `BITEXACT_FAULT(("On output %0d, the lanes' valids are %b where %b is due, lane 0 last.", NUMBER, lanes, expected))
endmodule
