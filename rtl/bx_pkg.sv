// What the blocks and their users share: the codes of the arithmetic modes, and derived widths.
package bx_pkg;
  localparam int RoundingWidth = 4;
  localparam int RecipeWidth = 3;
  localparam int OverflowWidth = 2;

  typedef enum logic [RoundingWidth-1:0] {
    Floor    = 4'd0,
    Ceil     = 4'd1,
    Trunc    = 4'd2,
    Odd      = 4'd3,
    HalfUp   = 4'd4,
    HalfDown = 4'd5,
    HalfAway = 4'd6,
    HalfZero = 4'd7,
    HalfEven = 4'd8
  } rounding_e;

  typedef enum logic [RecipeWidth-1:0] {
    Exact    = 3'd0,
    Single   = 3'd1,
    Double   = 3'd2,
    DoubleUp = 3'd3,
    Float32  = 3'd4
  } recipe_e;

  typedef enum logic [OverflowWidth-1:0] {
    Saturate          = 2'd0,
    SaturateSymmetric = 2'd1,
    Wrap              = 2'd2
  } overflow_e;

  // A parameter that selects the modes to build is a mask with one bit for each code:
  // Roundings = 1 << bx_pkg::HalfEven builds ties-to-even alone.
  typedef enum int {
    AllRoundings = 'b1_1111_1111,
    AllRecipes   = 'b1_1111,
    AllOverflows = 'b111
  } full_mask_e;

  function automatic logic is_built(input int mask, input int code);
    is_built = (mask & (1 << code)) != 0;
  endfunction

  function automatic int max(input int a, input int b);
    max = a > b ? a : b;
  endfunction

  // The width of a converted value before any limit. A product has at most half the magnitude that
  // its width allows, which leaves room for the zero point, and for rounding up at any bit but its
  // top one. The double recipes round as high as bit 31, so a product that ends there gets another.
  function automatic int pre_clip_width(input int product_width, input int out_width);
    pre_clip_width = product_width + (product_width <= 32 ? 1 : 0);
    if (pre_clip_width < out_width + 2) pre_clip_width = out_width + 2;
  endfunction
endpackage
