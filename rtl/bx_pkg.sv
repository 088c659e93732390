// The port codes of the arithmetic modes. A parameter that selects which modes are built has one
// bit for each code: Roundings = 1 << bx_pkg::HalfEven builds ties-to-even alone.
package bx_pkg;
  typedef enum logic [3:0] {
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

  typedef enum logic [2:0] {
    Exact    = 3'd0,
    Single   = 3'd1,
    Double   = 3'd2,
    DoubleUp = 3'd3,
    Float32  = 3'd4
  } recipe_e;

  typedef enum logic [1:0] {
    Saturate          = 2'd0,
    SaturateSymmetric = 2'd1,
    Wrap              = 2'd2
  } overflow_e;

  function automatic int max(input int a, input int b);
    max = a > b ? a : b;
  endfunction

  // The width of a register that feeds a multiplier. Under Verilator it is padded to the product's
  // with copies of its sign: the number is the same, and the model need not extend it at every use.
  function automatic int operand_width(input int needed, input int product_width);
    logic padded;
`ifdef VERILATOR
    padded = 1'b1;
`else
    padded = 1'b0;
`endif
    operand_width = padded ? product_width : needed;
  endfunction

  // The width of a converted value before any limit. A product has at most half the magnitude that
  // its width allows, which leaves room for the zero point, and for rounding up at any bit but its
  // top one. The double recipes round as high as bit 31, so a product that ends there gets another.
  function automatic int pre_clip_width(input int product_width, input int out_width);
    pre_clip_width = product_width + (product_width <= 32 ? 1 : 0);
    if (pre_clip_width < out_width + 2) pre_clip_width = out_width + 2;
  endfunction
endpackage
