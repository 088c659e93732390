// Converts sums to outputs: scale by multiplier / 2**shift, round by a recipe, add the zero point,
// apply ReLU, the clamps and the overflow rule. Every setting travels with its beat.
// Latency 6, one beat a cycle; out_ready_i to in_ready_o is combinational. Reset is synchronous.
module bx_requant #(
  parameter int Lanes           = 1,
  parameter int AccWidth        = 32,
  parameter int MultiplierWidth = 32,  // Signed, so 32 holds a Q31 multiplier.
  parameter int ShiftWidth      = 6,
  parameter int OutWidth        = 8,
  parameter int OutSigned       = 1,
  parameter int CountWidth      = 32,
  parameter int Recipes         = 'h1f,   // One bit for each bx_pkg::recipe_e to build,
  parameter int Roundings       = 'h1ff,  // for each bx_pkg::rounding_e of the Exact recipe,
  parameter int Overflows       = 'h7,    // and for each bx_pkg::overflow_e.
  localparam int PreClipWidth = bx_pkg::pre_clip_width(AccWidth + MultiplierWidth, OutWidth)
) (
  input logic clk_i,
  input logic rst_ni,

  input  logic                             in_valid_i,
  output logic                             in_ready_o,
  input  logic                             in_last_i,     // Only passed on.
  input  logic [       Lanes*AccWidth-1:0] acc_i,
  input  logic [Lanes*MultiplierWidth-1:0] multiplier_i,
  input  logic [     Lanes*ShiftWidth-1:0] shift_i,
  input  logic [             OutWidth-1:0] zero_point_i,
  input  logic [             OutWidth-1:0] clamp_min_i,
  input  logic [             OutWidth-1:0] clamp_max_i,
  input  logic                             relu_i,
  input  logic [                      2:0] recipe_i,      // bx_pkg::recipe_e
  input  logic [                      3:0] rounding_i,    // bx_pkg::rounding_e, for Exact
  input  logic [                      1:0] overflow_i,    // bx_pkg::overflow_e

  output logic                          out_valid_o,
  input  logic                          out_ready_i,
  output logic                          out_last_o,
  output logic [    Lanes*AccWidth-1:0] raw_o,        // acc_i, beside its result.
  output logic [Lanes*PreClipWidth-1:0] pre_clip_o,
  output logic [    Lanes*OutWidth-1:0] out_o,
  output logic [             Lanes-1:0] saturated_o,

  input  logic                  clear_count_i,
  output logic [CountWidth-1:0] saturated_count_o  // Delivered outputs; stops at all ones.
);
  if (AccWidth < 2 || MultiplierWidth < 2 || CountWidth < 1) begin : gen_bad_size
    AccWidth_and_MultiplierWidth_must_be_at_least_2_and_CountWidth_at_least_1 u_error ();
  end

  // Stages: 0 operands, 1 product, 2 first rounding, 3 last rounding, 4 zero point, 5 limits.
  localparam int Stages = 6;
  localparam int Wide = PreClipWidth;

  localparam logic HasExact = Recipes[5'(bx_pkg::Exact)];
  localparam logic HasSingle = Recipes[5'(bx_pkg::Single)];
  localparam logic HasDouble = Recipes[5'(bx_pkg::Double)];
  localparam logic HasDoubleUp = Recipes[5'(bx_pkg::DoubleUp)];
  localparam logic HasFloat32 = Recipes[5'(bx_pkg::Float32)];
  localparam int LastRoundings = (HasExact ? Roundings : 0)
      | (HasSingle || HasDoubleUp ? 1 << bx_pkg::HalfUp : 0)
      | (HasDouble ? 1 << bx_pkg::HalfAway : 0) | (HasFloat32 ? 1 << bx_pkg::HalfEven : 0);

  // The whole pipeline moves or waits as one, and a stage loads only when a beat reaches it.
  logic [Stages-1:0] valid_q, valid_d, step;

  assign in_ready_o = !out_valid_o || out_ready_i;
  assign out_valid_o = valid_q[Stages-1];
  assign valid_d = {valid_q[Stages-2:0], in_valid_i};
  assign step = in_ready_o ? valid_d : '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else if (in_ready_o) valid_q <= valid_d;
  end

  // Settings are decoded once for all lanes, then delayed to the stage that uses them.
  localparam logic [OutWidth-1:0] Least = {OutSigned != 0, {OutWidth - 1{1'b0}}};

  logic float32, float32_q, twice, twice_q;
  logic [3:0] rounding, rounding_q;
  logic [1:0] overflow_q;
  logic [OutWidth-1:0] clamp_min, clamp_min_q, clamp_max_q, zero_point_q;
  logic [Lanes*ShiftWidth-1:0] first_shift_q, last_shift_q;

  assign float32 = HasFloat32 && recipe_i == bx_pkg::Float32;
  assign twice = HasDouble && recipe_i == bx_pkg::Double
      || HasDoubleUp && recipe_i == bx_pkg::DoubleUp;
  assign rounding = recipe_i == bx_pkg::Exact ? rounding_i
      : recipe_i == bx_pkg::Double ? bx_pkg::HalfAway
      : recipe_i == bx_pkg::Float32 ? bx_pkg::HalfEven : bx_pkg::HalfUp;
  assign clamp_min = relu_i && (zero_point_i ^ Least) > (clamp_min_i ^ Least) ? zero_point_i
                                                                              : clamp_min_i;

  bx_delay #(.Width(2), .Stages(2)) u_recipe (
    .clk_i, .step_i(step[1:0]), .data_i({float32, twice}), .data_o({float32_q, twice_q}));
  bx_delay #(.Width(Lanes * ShiftWidth), .Stages(2)) u_first_shift (
    .clk_i, .step_i(step[1:0]), .data_i(shift_i), .data_o(first_shift_q));
  bx_delay #(.Width(Lanes * ShiftWidth), .Stages(1)) u_last_shift (
    .clk_i, .step_i(step[2]), .data_i(first_shift_q), .data_o(last_shift_q));
  bx_delay #(.Width(4), .Stages(3)) u_rounding (
    .clk_i, .step_i(step[2:0]), .data_i(rounding), .data_o(rounding_q));
  bx_delay #(.Width(OutWidth), .Stages(4)) u_zero_point (
    .clk_i, .step_i(step[3:0]), .data_i(zero_point_i), .data_o(zero_point_q));
  bx_delay #(.Width(2 * OutWidth + 2), .Stages(5)) u_limits (
    .clk_i, .step_i(step[4:0]), .data_i({overflow_i, clamp_max_i, clamp_min}),
    .data_o({overflow_q, clamp_max_q, clamp_min_q}));
  bx_delay #(.Width(1), .Stages(Stages)) u_last (
    .clk_i, .step_i(step), .data_i(in_last_i), .data_o(out_last_o));
  bx_delay #(.Width(Lanes * AccWidth), .Stages(Stages)) u_raw (
    .clk_i, .step_i(step), .data_i(acc_i), .data_o(raw_o));

  // Rounds to the 24 significant bits of a float32, ties to even, and leaves the value in place.
  // The ones' complement is short of the magnitude's length only at a power of two, which is exact.
  function automatic logic [Wide-1:0] round_to_float32(input logic [Wide-1:0] value);
    logic [Wide-1:0] dropped;
    logic odd;
    dropped = (value ^ {Wide{value[Wide-1]}}) >> 24;
    for (int level = 0; level < $clog2(Wide); level++) dropped = dropped | dropped >> (1 << level);
    odd = |(value & (dropped << 1) & ~dropped);
    round_to_float32 = (value + (dropped >> 1) + Wide'(odd)) & ~dropped;
  endfunction

  // The first of two roundings: half up at bit 31, in place. A shift under 31 rounds at its own
  // bit, so that the last rounding finds nothing to do.
  function automatic logic [Wide-1:0] round_to_q31(input logic [Wide-1:0] value,
                                                   input logic [ShiftWidth-1:0] shift);
    logic [30:0] dropped, half;
    dropped = ~({31{1'b1}} << shift);
    half = dropped ^ (dropped >> 1);
    round_to_q31 = (value + Wide'(half)) & ~(Wide'(dropped));
  endfunction

  // Rounding to float32 can carry the largest operand into one more bit. Each lane is Wide bits
  // apart, and synthesis drops the bits that nothing reads.
  localparam int AWidth = AccWidth + (HasFloat32 ? 1 : 0);
  localparam int BWidth = MultiplierWidth + (HasFloat32 ? 1 : 0);

  logic [Lanes*Wide-1:0] a_q, b_q, product_q, scaled_q, rounded_q, pre_clip_q;

  always_ff @(posedge clk_i) begin
    if (step[0]) begin
      if (float32) begin
        for (int i = 0; i < Lanes; i++) begin
          a_q[i*Wide+:Wide] <= round_to_float32(Wide'($signed(acc_i[i*AccWidth+:AccWidth])));
          b_q[i*Wide+:Wide] <=
              round_to_float32(Wide'($signed(multiplier_i[i*MultiplierWidth+:MultiplierWidth])));
        end
      end else begin
        for (int i = 0; i < Lanes; i++) begin
          a_q[i*Wide+:Wide] <= Wide'($signed(acc_i[i*AccWidth+:AccWidth]));
          b_q[i*Wide+:Wide] <= Wide'($signed(multiplier_i[i*MultiplierWidth+:MultiplierWidth]));
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (step[1]) begin
      for (int i = 0; i < Lanes; i++) begin
        product_q[i*Wide+:Wide] <= $signed(a_q[i*Wide+:AWidth]) * $signed(b_q[i*Wide+:BWidth]);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (step[2]) begin
      if (float32_q) begin
        for (int i = 0; i < Lanes; i++) begin
          scaled_q[i*Wide+:Wide] <= round_to_float32(product_q[i*Wide+:Wide]);
        end
      end else if (twice_q) begin
        for (int i = 0; i < Lanes; i++) begin
          scaled_q[i*Wide+:Wide] <=
              round_to_q31(product_q[i*Wide+:Wide], first_shift_q[i*ShiftWidth+:ShiftWidth]);
        end
      end else begin
        scaled_q <= product_q;
      end
    end
  end

  bx_round_shift #(
    .Lanes(Lanes), .Width(Wide), .ShiftWidth(ShiftWidth), .Roundings(LastRoundings)
  ) u_round_shift (
    .clk_i, .en_i(step[3]), .value_i(scaled_q), .shift_i(last_shift_q), .rounding_i(rounding_q),
    .rounded_o(rounded_q));

  logic [Wide-1:0] offset;
  assign offset = Wide'($signed({OutSigned != 0 && zero_point_q[OutWidth-1], zero_point_q}));

  always_ff @(posedge clk_i) begin
    if (step[4]) begin
      for (int i = 0; i < Lanes; i++) pre_clip_q[i*Wide+:Wide] <= rounded_q[i*Wide+:Wide] + offset;
    end
  end

  bx_saturate #(
    .Lanes(Lanes), .Width(Wide), .OutWidth(OutWidth), .OutSigned(OutSigned), .Overflows(Overflows)
  ) u_saturate (
    .clk_i, .en_i(step[5]), .value_i(pre_clip_q), .clamp_min_i(clamp_min_q),
    .clamp_max_i(clamp_max_q), .overflow_i(overflow_q), .out_o, .saturated_o);
  bx_delay #(.Width(Lanes * Wide), .Stages(1)) u_pre_clip (
    .clk_i, .step_i(step[5]), .data_i(pre_clip_q), .data_o(pre_clip_o));

  localparam int TallyWidth = $clog2(Lanes + 1);
  localparam int TotalWidth = bx_pkg::max(CountWidth, TallyWidth) + 1;

  function automatic logic [CountWidth-1:0] count_up(input logic [CountWidth-1:0] count,
                                                     input logic [Lanes-1:0] flags);
    logic [TallyWidth-1:0] tally;
    logic [TotalWidth-1:0] total;
    tally = '0;
    for (int i = 0; i < Lanes; i++) tally = tally + TallyWidth'(flags[i]);
    total = TotalWidth'(count) + TotalWidth'(tally);
    count_up = |total[TotalWidth-1:CountWidth] ? '1 : total[CountWidth-1:0];
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || clear_count_i) saturated_count_o <= '0;
    else if (out_valid_o && out_ready_i) saturated_count_o <= count_up(saturated_count_o, saturated_o);
  end

`ifndef SYNTHESIS
  bx_stream_rules #(.Width(Lanes * AccWidth)) u_rules (
    .clk_i, .rst_ni, .valid_i(in_valid_i), .ready_i(in_ready_o), .data_i(acc_i));

  always @(posedge clk_i) begin
    if (rst_ni && in_valid_i) begin
      assert (Recipes[5'(recipe_i)]) else $fatal(1, "recipe %0d is not built", recipe_i);
      assert (LastRoundings[5'(rounding)]) else $fatal(1, "rounding %0d is not built", rounding);
      assert (Overflows[5'(overflow_i)]) else $fatal(1, "overflow %0d is not built", overflow_i);
    end
  end
`endif
endmodule
