// Multiplies sums by their multipliers, with every rounding that a recipe makes before its last.
// Nothing is shifted yet. Latency ProductStages + 2: operands, product, first rounding. Each stage
// has its own enable.
module bx_scale #(
  parameter int Lanes           = 1,
  parameter int AccWidth        = 32,
  parameter int MultiplierWidth = 32,
  parameter int ShiftWidth      = 6,
  parameter int Width           = 64,  // Of a result: see bx_pkg::pre_clip_width.
  parameter int Recipes         = bx_pkg::AllRecipes,
  parameter int ProductStages   = 1
) (
  input  logic                             clk_i,
  input  logic [        ProductStages+1:0] en_i,  // Bit 0 takes the inputs.
  input  logic [       Lanes*AccWidth-1:0] acc_i,
  input  logic [Lanes*MultiplierWidth-1:0] multiplier_i,
  input  logic [     Lanes*ShiftWidth-1:0] shift_i,
  input  logic [  bx_pkg::RecipeWidth-1:0] recipe_i,
  output logic [          Lanes*Width-1:0] scaled_o,
  output logic [     Lanes*ShiftWidth-1:0] shift_o  // shift_i, beside its result.
);
  localparam logic HasDouble = bx_pkg::is_built(Recipes, 32'(bx_pkg::Double));
  localparam logic HasDoubleUp = bx_pkg::is_built(Recipes, 32'(bx_pkg::DoubleUp));
  localparam logic HasFloat32 = bx_pkg::is_built(Recipes, 32'(bx_pkg::Float32));

  // Rounding to float32 can carry the largest operand into one more bit.
  localparam int AWidth = AccWidth + 32'(HasFloat32);
  localparam int BWidth = MultiplierWidth + 32'(HasFloat32);
  localparam int Float32Digits = 24;
  localparam int Q31 = 31;  // The fraction bits of the double recipes' multiplier.

  // Rounds to the significant bits of a float32, ties to even, and leaves the value in place.
  // `dropped` marks the bits too far below the magnitude's leading one. The ones' complement is
  // short of the magnitude's length only at a power of two, which is exact anyway. Adding just
  // under a half, or a half if the kept part is odd, then carries into that part where it should.
  function automatic logic [Width-1:0] round_to_float32(input logic [Width-1:0] value);
    logic [Width-1:0] dropped;
    logic odd;
    dropped = (value ^ {Width{value[Width-1]}}) >> Float32Digits;
    for (int level = 0; level < $clog2(Width); level++) dropped = dropped | dropped >> (1 << level);
    odd = |(value & (dropped << 1) & ~dropped);
    round_to_float32 = (value + (dropped >> 1) + Width'(odd)) & ~dropped;
  endfunction

  // The first of two roundings: half up at bit 31, in place. A smaller shift rounds at its own bit,
  // so that the last rounding finds nothing to do.
  function automatic logic [Width-1:0] round_to_q31(input logic [Width-1:0] value,
                                                    input logic [ShiftWidth-1:0] places);
    logic [Q31-1:0] dropped, half;
    dropped = ~({Q31{1'b1}} << places);
    half = dropped ^ (dropped >> 1);
    round_to_q31 = (value + Width'(half)) & ~(Width'(dropped));
  endfunction

  logic take, finish;
  logic in_float32, in_double;  // The recipe of the beat at the input,
  logic is_float32, is_double;  // and of the one whose product is ready.
  logic [Lanes*ShiftWidth-1:0] shift_d, shift_q;

  assign take = en_i[0];
  assign finish = en_i[ProductStages+1];
  assign in_float32 = HasFloat32 && recipe_i == bx_pkg::Float32;
  assign in_double = HasDouble && recipe_i == bx_pkg::Double
                  || HasDoubleUp && recipe_i == bx_pkg::DoubleUp;

  bx_delay #(.Width(2 + Lanes * ShiftWidth), .Stages(ProductStages + 1)) u_settings (
    .clk_i, .en_i(en_i[ProductStages:0]), .data_i({in_float32, in_double, shift_i}),
    .data_o({is_float32, is_double, shift_d}));

  always_ff @(posedge clk_i) begin
    if (finish) shift_q <= shift_d;
  end

  for (genvar i = 0; i < Lanes; i++) begin : gen_lane
    logic signed [AccWidth-1:0] acc;
    logic signed [MultiplierWidth-1:0] multiplier;
    logic signed [AWidth-1:0] a_q;
    logic signed [BWidth-1:0] b_q;
    logic [Width-1:0] product, scaled_q;

    assign acc = acc_i[i*AccWidth+:AccWidth];
    assign multiplier = multiplier_i[i*MultiplierWidth+:MultiplierWidth];

    always_ff @(posedge clk_i) begin
      if (take) begin
        if (in_float32) begin
          a_q <= AWidth'(round_to_float32(Width'(acc)));
          b_q <= BWidth'(round_to_float32(Width'(multiplier)));
        end else begin
          a_q <= AWidth'(acc);
          b_q <= BWidth'(multiplier);
        end
      end
    end

    bx_multiply #(
      .AWidth(AWidth), .BWidth(BWidth), .Width(Width), .Stages(ProductStages)
    ) u_multiply (
      .clk_i, .en_i(en_i[ProductStages:1]), .a_i(a_q), .b_i(b_q), .product_o(product));

    always_ff @(posedge clk_i) begin
      if (finish) begin
        if (is_float32) scaled_q <= round_to_float32(product);
        else if (is_double) scaled_q <= round_to_q31(product, shift_d[i*ShiftWidth+:ShiftWidth]);
        else scaled_q <= product;
      end
    end

    assign scaled_o[i*Width+:Width] = scaled_q;
  end

  assign shift_o = shift_q;
endmodule
