// Converts sums to outputs: scale by multiplier / 2**shift, round by a recipe, add the zero point,
// apply ReLU, the clamps and the overflow rule. Every setting travels with its beat.
// Latency ProductStages + 8, one beat a cycle. Every output is a register, in_ready_o too.
// Reset is synchronous.
module bx_requant #(
  parameter int Lanes           = 1,
  parameter int AccWidth        = 32,
  parameter int MultiplierWidth = 32,  // Signed, so 32 holds a Q31 multiplier.
  parameter int ShiftWidth      = 6,
  parameter int OutWidth        = 8,
  parameter int OutSigned       = 1,
  parameter int CountWidth      = 32,
  parameter int Recipes         = bx_pkg::AllRecipes,    // Masks of the modes to build.
  parameter int Roundings       = bx_pkg::AllRoundings,  // Those of the Exact recipe.
  parameter int Overflows       = bx_pkg::AllOverflows,
  parameter int ProductStages   = 1,   // 1 or 3: see bx_multiply.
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
  input  logic [  bx_pkg::RecipeWidth-1:0] recipe_i,
  input  logic [bx_pkg::RoundingWidth-1:0] rounding_i,    // For the Exact recipe.
  input  logic [bx_pkg::OverflowWidth-1:0] overflow_i,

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

  // The stages of each part, and where it starts. The skid buffer follows the last.
  localparam int ScaleStages = ProductStages + 2;
  localparam int RoundStages = 3;
  localparam int LimitStages = 2;
  localparam int FirstRound = ScaleStages;
  localparam int FirstLimit = FirstRound + RoundStages;
  localparam int Stages = FirstLimit + LimitStages;

  localparam logic HasExact = bx_pkg::is_built(Recipes, 32'(bx_pkg::Exact));
  localparam logic HasSingle = bx_pkg::is_built(Recipes, 32'(bx_pkg::Single));
  localparam logic HasDouble = bx_pkg::is_built(Recipes, 32'(bx_pkg::Double));
  localparam logic HasDoubleUp = bx_pkg::is_built(Recipes, 32'(bx_pkg::DoubleUp));
  localparam logic HasFloat32 = bx_pkg::is_built(Recipes, 32'(bx_pkg::Float32));
  localparam int LastRoundings = (HasExact ? Roundings : 0)
      | (HasSingle || HasDoubleUp ? 1 << bx_pkg::HalfUp : 0)
      | (HasDouble ? 1 << bx_pkg::HalfAway : 0) | (HasFloat32 ? 1 << bx_pkg::HalfEven : 0);

  // The whole pipeline moves or waits as one, as the skid buffer's registered ready says.
  logic advance;
  logic [Stages-1:0] valid_d, valid_q;
  logic [Stages-1:0] load;  // A beat enters the stage.

  assign valid_d = {valid_q[Stages-2:0], in_valid_i};
  assign load = advance ? valid_d : '0;
  assign in_ready_o = advance;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else if (advance) valid_q <= valid_d;
  end

  // Multiply.
  logic [Lanes*PreClipWidth-1:0] scaled;
  logic [Lanes*ShiftWidth-1:0] shift;

  bx_scale #(
    .Lanes(Lanes), .AccWidth(AccWidth), .MultiplierWidth(MultiplierWidth), .ShiftWidth(ShiftWidth),
    .Width(PreClipWidth), .Recipes(Recipes), .ProductStages(ProductStages)
  ) u_scale (
    .clk_i, .en_i(load[0+:ScaleStages]), .acc_i, .multiplier_i, .shift_i, .recipe_i,
    .scaled_o(scaled), .shift_o(shift));

  // Round, and add the zero point.
  logic [bx_pkg::RoundingWidth-1:0] last_rounding, rounding;
  logic [OutWidth-1:0] zero_point;
  logic [PreClipWidth-1:0] offset;
  logic [Lanes*PreClipWidth-1:0] rounded;

  always_comb begin
    case (recipe_i)
      bx_pkg::Exact:   last_rounding = rounding_i;
      bx_pkg::Double:  last_rounding = bx_pkg::HalfAway;
      bx_pkg::Float32: last_rounding = bx_pkg::HalfEven;
      default:         last_rounding = bx_pkg::HalfUp;
    endcase
  end

  bx_delay #(.Width(bx_pkg::RoundingWidth + OutWidth), .Stages(FirstRound)) u_round_settings (
    .clk_i, .en_i(load[FirstRound-1:0]), .data_i({last_rounding, zero_point_i}),
    .data_o({rounding, zero_point}));

  assign offset = OutSigned != 0 ? PreClipWidth'($signed(zero_point)) : PreClipWidth'(zero_point);

  bx_round_shift #(
    .Lanes(Lanes), .Width(PreClipWidth), .ShiftWidth(ShiftWidth), .Roundings(LastRoundings)
  ) u_round_shift (
    .clk_i, .en_i(|load[FirstRound+:RoundStages]), .value_i(scaled), .shift_i(shift),
    .rounding_i(rounding), .offset_i(offset), .rounded_o(rounded));

  // Limit. ReLU is a lower clamp at the zero point.
  logic raises, relu;
  logic [bx_pkg::OverflowWidth-1:0] overflow;
  logic [OutWidth-1:0] raised_min, clamp_min, clamp_max;
  logic [Lanes*OutWidth-1:0] out;
  logic [Lanes-1:0] saturated;

  assign raises = relu_i && (OutSigned != 0 ? $signed(zero_point_i) > $signed(clamp_min_i)
                                            : zero_point_i > clamp_min_i);
  assign raised_min = raises ? zero_point_i : clamp_min_i;

  bx_delay #(
    .Width(1 + bx_pkg::OverflowWidth + 2 * OutWidth), .Stages(FirstLimit)
  ) u_limit_settings (
    .clk_i, .en_i(load[FirstLimit-1:0]), .data_i({relu_i, overflow_i, clamp_max_i, raised_min}),
    .data_o({relu, overflow, clamp_max, clamp_min}));

  bx_saturate #(
    .Lanes(Lanes), .Width(PreClipWidth), .OutWidth(OutWidth), .OutSigned(OutSigned),
    .Overflows(Overflows)
  ) u_saturate (
    .clk_i, .en_i(|load[FirstLimit+:LimitStages]), .value_i(rounded), .clamp_min_i(clamp_min),
    .clamp_max_i(clamp_max), .force_min_i(relu), .overflow_i(overflow), .out_o(out),
    .saturated_o(saturated));

  // Deliver each output beside the values that it came from.
  localparam int ResultWidth = 1 + Lanes * (1 + OutWidth + PreClipWidth + AccWidth);

  logic last;
  logic [Lanes*AccWidth-1:0] raw;
  logic [Lanes*PreClipWidth-1:0] pre_clip;
  logic [ResultWidth-1:0] result;

  bx_delay #(.Width(1), .Stages(Stages)) u_last (
    .clk_i, .en_i(load), .data_i(in_last_i), .data_o(last));

  bx_delay #(.Width(Lanes * AccWidth), .Stages(Stages)) u_raw (
    .clk_i, .en_i(load), .data_i(acc_i), .data_o(raw));

  bx_delay #(.Width(Lanes * PreClipWidth), .Stages(LimitStages)) u_pre_clip (
    .clk_i, .en_i(load[FirstLimit+:LimitStages]), .data_i(rounded), .data_o(pre_clip));

  bx_skid_buffer #(.Width(ResultWidth)) u_skid_buffer (
    .clk_i, .rst_ni,
    .valid_i(valid_q[Stages-1]), .ready_o(advance), .data_i({last, saturated, out, pre_clip, raw}),
    .valid_o(out_valid_o), .ready_i(out_ready_i), .data_o(result));

  assign {out_last_o, saturated_o, out_o, pre_clip_o, raw_o} = result;

  // Count. The total has room for a full counter and a beat whose lanes all saturate.
  localparam int TotalWidth = bx_pkg::max(CountWidth, $clog2(Lanes + 1)) + 1;

  function automatic logic [CountWidth-1:0] count_up(input logic [CountWidth-1:0] count,
                                                     input logic [Lanes-1:0] flags);
    logic [TotalWidth-1:0] total;
    total = TotalWidth'(count) + TotalWidth'($countones(flags));
    count_up = |(total >> CountWidth) ? '1 : CountWidth'(total);
  endfunction

  logic [CountWidth-1:0] count_d, count_q;

  always_comb begin
    count_d = count_q;
    if (clear_count_i) count_d = '0;
    else if (out_valid_o && out_ready_i) count_d = count_up(count_q, saturated_o);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) count_q <= '0;
    else count_q <= count_d;
  end

  assign saturated_count_o = count_q;

`ifndef SYNTHESIS
  bx_stream_rules #(.Width(Lanes * AccWidth)) u_in_rules (
    .clk_i, .rst_ni, .valid_i(in_valid_i), .ready_i(in_ready_o), .data_i(acc_i));

  bx_stream_rules #(.Width(ResultWidth)) u_out_rules (
    .clk_i, .rst_ni, .valid_i(out_valid_o), .ready_i(out_ready_i), .data_i(result));

`ifndef FORMAL  // These bind the user, and no property of the block depends on them.
  always @(posedge clk_i) begin
    if (rst_ni && in_valid_i) begin
      assert (bx_pkg::is_built(Recipes, 32'(recipe_i)))
      else $fatal(1, "recipe %0d is not built", recipe_i);
      assert (recipe_i != bx_pkg::Exact || bx_pkg::is_built(Roundings, 32'(rounding_i)))
      else $fatal(1, "rounding %0d is not built", rounding_i);
      assert (bx_pkg::is_built(Overflows, 32'(overflow_i)))
      else $fatal(1, "overflow rule %0d is not built", overflow_i);
    end
  end
`endif
`endif
endmodule
