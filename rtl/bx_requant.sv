// Converts sums to outputs: scale by multiplier / 2**shift, round by a recipe, add the zero point,
// apply ReLU, the clamps and the overflow rule. Every setting travels with its beat.
// Latency 5, one beat a cycle; out_ready_i to in_ready_o is combinational. Reset is synchronous.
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

  // Stages: 0 operands, 1 product, 2 first rounding, 3 last rounding and zero point, 4 limits.
  localparam int Stages = 5;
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

  function automatic logic [3:0] last_rounding(input logic [2:0] recipe,
                                               input logic [3:0] exact_rounding);
    case (recipe)
      bx_pkg::Exact:   last_rounding = exact_rounding;
      bx_pkg::Double:  last_rounding = bx_pkg::HalfAway;
      bx_pkg::Float32: last_rounding = bx_pkg::HalfEven;
      default:         last_rounding = bx_pkg::HalfUp;
    endcase
  endfunction

  function automatic logic [OutWidth:0] signed_out(input logic [OutWidth-1:0] out);
    signed_out = {OutSigned != 0 && out[OutWidth-1], out};
  endfunction

  function automatic logic [OutWidth-1:0] larger(input logic [OutWidth-1:0] a, b);
    larger = $signed(signed_out(a)) > $signed(signed_out(b)) ? a : b;
  endfunction

  // What travels beside the lanes. Synthesis drops a field after the last stage that reads it.
  typedef struct packed {
    logic                        last;
    logic                        relu;
    logic [                 1:0] overflow;
    logic [                 3:0] rounding;
    logic [                 2:0] recipe;
    logic [        OutWidth-1:0] clamp_max;
    logic [        OutWidth-1:0] clamp_min;
    logic [        OutWidth-1:0] zero_point;
    logic [Lanes*ShiftWidth-1:0] shift;
    logic [  Lanes*AccWidth-1:0] raw;
  } beat_t;

  /* verilator lint_off UNUSED */
  beat_t beat0_q, beat1_q, beat2_q, beat3_q, beat4_q;
  /* verilator lint_on UNUSED */

  always_ff @(posedge clk_i) begin
    if (step[0]) begin
      beat0_q <= {in_last_i, relu_i, overflow_i, last_rounding(recipe_i, rounding_i), recipe_i,
                  clamp_max_i, relu_i ? larger(zero_point_i, clamp_min_i) : clamp_min_i,
                  zero_point_i, shift_i, acc_i};
    end
    if (step[1]) beat1_q <= beat0_q;
    if (step[2]) beat2_q <= beat1_q;
    if (step[3]) beat3_q <= beat2_q;
    if (step[4]) beat4_q <= beat3_q;
  end

  assign out_last_o = beat4_q.last;
  assign raw_o = beat4_q.raw;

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

  // Rounding to float32 can carry the largest operand into one more bit.
  localparam int AWidth = bx_pkg::operand_width(AccWidth + 32'(HasFloat32), Wide);
  localparam int BWidth = bx_pkg::operand_width(MultiplierWidth + 32'(HasFloat32), Wide);

  logic [Lanes*AWidth-1:0] a_q;
  logic [Lanes*BWidth-1:0] b_q;
  logic [Lanes*Wide-1:0] product_q, scaled_q, pre_clip_q;
  logic [Lanes*ShiftWidth-1:0] first_shift;

  assign first_shift = beat1_q.shift;

  always_ff @(posedge clk_i) begin
    if (step[0]) begin
      if (HasFloat32 && recipe_i == bx_pkg::Float32) begin
        for (int i = 0; i < Lanes; i++) begin
          a_q[i*AWidth+:AWidth] <=
              AWidth'(round_to_float32(Wide'($signed(acc_i[i*AccWidth+:AccWidth]))));
          b_q[i*BWidth+:BWidth] <= BWidth'(round_to_float32(
              Wide'($signed(multiplier_i[i*MultiplierWidth+:MultiplierWidth]))));
        end
      end else begin
        for (int i = 0; i < Lanes; i++) begin
          a_q[i*AWidth+:AWidth] <= AWidth'($signed(acc_i[i*AccWidth+:AccWidth]));
          b_q[i*BWidth+:BWidth] <=
              BWidth'($signed(multiplier_i[i*MultiplierWidth+:MultiplierWidth]));
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (step[1]) begin : multiply
      logic [Wide-1:0] product;
      for (int i = 0; i < Lanes; i++) begin
        product = $signed(a_q[i*AWidth+:AWidth]) * $signed(b_q[i*BWidth+:BWidth]);
        product_q[i*Wide+:Wide] <= product;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (step[2]) begin
      if (HasFloat32 && beat1_q.recipe == bx_pkg::Float32) begin
        for (int i = 0; i < Lanes; i++) begin
          scaled_q[i*Wide+:Wide] <= round_to_float32(product_q[i*Wide+:Wide]);
        end
      end else if (HasDouble && beat1_q.recipe == bx_pkg::Double
                   || HasDoubleUp && beat1_q.recipe == bx_pkg::DoubleUp) begin
        for (int i = 0; i < Lanes; i++) begin
          scaled_q[i*Wide+:Wide] <=
              round_to_q31(product_q[i*Wide+:Wide], first_shift[i*ShiftWidth+:ShiftWidth]);
        end
      end else begin
        scaled_q <= product_q;
      end
    end
  end

  bx_round_shift #(
    .Lanes(Lanes), .Width(Wide), .ShiftWidth(ShiftWidth), .Roundings(LastRoundings)
  ) u_round_shift (
    .clk_i, .en_i(step[3]), .value_i(scaled_q), .shift_i(beat2_q.shift),
    .rounding_i(beat2_q.rounding), .offset_i(Wide'($signed(signed_out(beat2_q.zero_point)))),
    .rounded_o(pre_clip_q));

  always_ff @(posedge clk_i) if (step[4]) pre_clip_o <= pre_clip_q;

  bx_saturate #(
    .Lanes(Lanes), .Width(Wide), .OutWidth(OutWidth), .OutSigned(OutSigned), .Overflows(Overflows)
  ) u_saturate (
    .clk_i, .en_i(step[4]), .value_i(pre_clip_q), .clamp_min_i(beat3_q.clamp_min),
    .clamp_max_i(beat3_q.clamp_max), .force_min_i(beat3_q.relu), .overflow_i(beat3_q.overflow),
    .out_o, .saturated_o);

  localparam int TotalWidth = bx_pkg::max(CountWidth, $clog2(Lanes + 1)) + 1;

  function automatic logic [CountWidth-1:0] count_up(input logic [CountWidth-1:0] count,
                                                     input logic [Lanes-1:0] flags);
    logic [TotalWidth-1:0] total;
    total = TotalWidth'(count) + TotalWidth'($countones(flags));
    count_up = |total[TotalWidth-1:CountWidth] ? '1 : total[CountWidth-1:0];
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || clear_count_i) begin
      saturated_count_o <= '0;
    end else if (out_valid_o && out_ready_i) begin
      saturated_count_o <= count_up(saturated_count_o, saturated_o);
    end
  end

`ifndef SYNTHESIS
  bx_stream_rules #(.Width(Lanes * AccWidth)) u_rules (
    .clk_i, .rst_ni, .valid_i(in_valid_i), .ready_i(in_ready_o), .data_i(acc_i));

  always @(posedge clk_i) begin
    if (rst_ni && in_valid_i) begin
      if (!Recipes[5'(recipe_i)]) $fatal(1, "recipe %0d is not built", recipe_i);
      if (recipe_i == bx_pkg::Exact && !Roundings[5'(rounding_i)]) begin
        $fatal(1, "rounding %0d is not built", rounding_i);
      end
      if (!Overflows[5'(overflow_i)]) $fatal(1, "overflow rule %0d is not built", overflow_i);
    end
  end
`endif
endmodule
