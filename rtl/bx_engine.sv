// A MAC array and a requantizer for each column, between two AXI4-Stream handshakes.
// A tile comes in as one beat a term and leaves as one beat a row, raw sums beside outputs.
// Latency ProductStages + 11 from a tile's last beat to its first row; sums of at least Rows terms
// never wait. Every output is a register, in_ready_o too. Reset is synchronous.
module bx_engine #(
  parameter int Rows            = 16,
  parameter int Cols            = 16,
  parameter int XWidth          = 8,
  parameter int XSigned         = 1,
  parameter int WWidth          = 8,
  parameter int WSigned         = 1,
  parameter int BiasWidth       = 32,
  parameter int AccWidth        = 32,
  parameter int AccSaturate     = 0,   // 0 wraps; 1 limits the sum after each beat.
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

  input  logic                            in_valid_i,
  output logic                            in_ready_o,
  input  logic                            in_last_i,     // The tile's last term.
  // Read on every beat.
  input  logic [         Rows*XWidth-1:0] x_i,
  input  logic [         Cols*WWidth-1:0] w_i,
  input  logic [              XWidth-1:0] x_zero_i,
  input  logic [         Cols*WWidth-1:0] w_zero_i,
  // Read on the tile's first beat.
  input  logic [      Cols*BiasWidth-1:0] bias_i,
  // Read on the tile's last beat.
  input  logic [Cols*MultiplierWidth-1:0] multiplier_i,
  input  logic [     Cols*ShiftWidth-1:0] shift_i,
  input  logic [            OutWidth-1:0] zero_point_i,
  input  logic [            OutWidth-1:0] clamp_min_i,
  input  logic [            OutWidth-1:0] clamp_max_i,
  input  logic                            relu_i,
  input  logic [ bx_pkg::RecipeWidth-1:0] recipe_i,
  input  logic [bx_pkg::RoundingWidth-1:0] rounding_i,    // For the Exact recipe.
  input  logic [bx_pkg::OverflowWidth-1:0] overflow_i,

  output logic                         out_valid_o,
  input  logic                         out_ready_i,
  output logic                         out_last_o,   // The tile's last row.
  output logic [    Cols*AccWidth-1:0] raw_o,
  output logic [Cols*PreClipWidth-1:0] pre_clip_o,
  output logic [    Cols*OutWidth-1:0] out_o,
  output logic [             Cols-1:0] saturated_o,

  input  logic                  clear_count_i,
  output logic [CountWidth-1:0] saturated_count_o  // Delivered outputs; stops at all ones.
);
  // The conversion's settings cross the array with their tile.
  localparam int SettingsWidth = Cols * (MultiplierWidth + ShiftWidth) + 3 * OutWidth + 1
      + bx_pkg::RecipeWidth + bx_pkg::RoundingWidth + bx_pkg::OverflowWidth;

  logic sum_valid, sum_ready, sum_last, relu;
  logic [Cols*AccWidth-1:0] sum;
  logic [Cols*MultiplierWidth-1:0] multiplier;
  logic [Cols*ShiftWidth-1:0] shift;
  logic [OutWidth-1:0] zero_point, clamp_min, clamp_max;
  logic [bx_pkg::RecipeWidth-1:0] recipe;
  logic [bx_pkg::RoundingWidth-1:0] rounding;
  logic [bx_pkg::OverflowWidth-1:0] overflow;

  bx_mac_array #(
    .Rows(Rows), .Cols(Cols), .XWidth(XWidth), .XSigned(XSigned), .WWidth(WWidth),
    .WSigned(WSigned), .BiasWidth(BiasWidth), .AccWidth(AccWidth), .AccSaturate(AccSaturate),
    .UserWidth(SettingsWidth)
  ) u_array (
    .clk_i, .rst_ni, .in_valid_i, .in_ready_o, .in_last_i, .x_i, .w_i, .x_zero_i, .w_zero_i,
    .bias_i,
    .user_i({overflow_i, rounding_i, recipe_i, relu_i, clamp_max_i, clamp_min_i, zero_point_i,
             shift_i, multiplier_i}),
    .out_valid_o(sum_valid), .out_ready_i(sum_ready), .out_last_o(sum_last), .raw_o(sum),
    .user_o({overflow, rounding, recipe, relu, clamp_max, clamp_min, zero_point,
             shift, multiplier}));

  bx_requant #(
    .Lanes(Cols), .AccWidth(AccWidth), .MultiplierWidth(MultiplierWidth), .ShiftWidth(ShiftWidth),
    .OutWidth(OutWidth), .OutSigned(OutSigned), .CountWidth(CountWidth), .Recipes(Recipes),
    .Roundings(Roundings), .Overflows(Overflows), .ProductStages(ProductStages)
  ) u_requant (
    .clk_i, .rst_ni, .in_valid_i(sum_valid), .in_ready_o(sum_ready), .in_last_i(sum_last),
    .acc_i(sum), .multiplier_i(multiplier), .shift_i(shift), .zero_point_i(zero_point),
    .clamp_min_i(clamp_min), .clamp_max_i(clamp_max), .relu_i(relu), .recipe_i(recipe),
    .rounding_i(rounding), .overflow_i(overflow),
    .out_valid_o, .out_ready_i, .out_last_o, .raw_o, .pre_clip_o, .out_o, .saturated_o,
    .clear_count_i, .saturated_count_o);
endmodule
