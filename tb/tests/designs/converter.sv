// A combinational conversion block of two columns with every setting on a port.
// The ties out_bits and out_signed give the output's type.
module converter
  import arith_pkg::*;
(
  input  int          fault,
  input  int          out_bits,
  input  logic        out_signed,
  input  longint      acc[2],
  input  int          multiplier[2],
  input  byte         shift[2],
  input  int          recipe,
  input  int          rounding,
  input  int          overflow,
  input  int          zero_point,
  input  logic        relu,
  input  longint      clamp_min,
  input  longint      clamp_max,
  output wide_t       pre_clip[2],
  output logic [63:0] out[2],
  output logic  [1:0] saturated
);
  typedef enum int {
    NextRounding = 1,  // Each of these three obeys the code after the one on its port.
    NextRecipe = 2,
    NextOverflow = 3,
    LogicalShift = 4,
    TiesUp = 5,
    RoundsTwice = 6,
    RangeCheckedFirst = 7,
    HalfOfShiftZero = 8,
    NarrowRounder = 9,
    Limits32 = 10,
    Wraps = 11,
    ReluAtZero = 12,
    OneScale = 13,
    LongShift = 14,
    NarrowMagnitude = 15,
    ZeroPointFirst = 16,
    ZeroPointNegated = 17,
    LeakyClampMin = 18,
    LeakyClampMax = 19,
    FlagMissesLow = 20,
    PreClipWithoutZeroPoint = 21,
    OutNotExtended = 22,
    NarrowMultiplier = 23,
    CrossedBits = 24,
    OneValueWrong = 25
  } fault_e;
  typedef enum int {Exact, Single, Double, DoubleUp, Float32} recipe_e;
  typedef enum int {Saturate, Symmetric, Wrap} overflow_e;

  int mode, steps, rule;
  assign mode  = fault == TiesUp ? HalfUp : fault == NextRounding ? (rounding + 1) % 9 : rounding;
  assign steps = fault == RoundsTwice ? Double : fault == NextRecipe ? (recipe + 1) % 5 : recipe;
  assign rule  = fault == Wraps ? Wrap : fault == NextOverflow ? (overflow + 1) % 3 : overflow;

  function automatic wide_t significand24(wide_t value);
    int spare = $clog2((value < 0 ? -value : value) + 1) - 24;
    return spare > 0 ? round(HalfEven, value, spare) <<< spare : value;
  endfunction

  function automatic wide_t scale(wide_t a, wide_t m, int n);
    wide_t product = a * (fault == NarrowMultiplier ? m & ~wide_t'(1) : m);
    if (fault == LogicalShift) return wrap(wrap(product, 16, 0) >> n, 16);
    if (fault == HalfOfShiftZero && n == 0) return wrap(product + (wide_t'(1) << 31), 32);
    if (fault == NarrowRounder && n > 0) return (wrap(product >>> (n - 1), 32) + 1) >>> 1;
    if (fault == NarrowMagnitude && a == lowest(32)) return 0;
    if (fault == ZeroPointFirst)
      return round(mode, product + (wide_t'(zero_point) <<< n), n) - wide_t'(zero_point);
    if (steps == Exact) return round(mode, product, n);
    if (steps == Float32)
      return round(HalfEven, significand24(significand24(a) * significand24(m)), n);
    if (steps == Single || n <= 31) return round(HalfUp, product, n);
    return round(steps == Double ? HalfAway : HalfUp, round(HalfUp, product, 31), n - 31);
  endfunction

  function automatic wide_t limit(wide_t value);
    wide_t type_min = lowest(out_bits, out_signed), type_max = highest(out_bits, out_signed);
    wide_t low = wide_t'(clamp_min), high = wide_t'(clamp_max);
    wide_t relu_floor = fault == ReluAtZero ? 0 : wide_t'(zero_point);
    if (relu && value < relu_floor) value = relu_floor;
    if (low != type_min && value < low - (fault == LeakyClampMin ? 1 : 0)) value = low;
    if (high != type_max && value > high + (fault == LeakyClampMax ? 1 : 0)) value = high;
    if (rule == Wrap) return wrap(value, out_bits, out_signed);
    if (rule == Symmetric && out_signed && value < -type_max) return -type_max;
    return saturate(value, fault == Limits32 ? 32 : out_bits, out_signed);
  endfunction

  always_comb begin
    logic  from;
    int    places;
    wide_t zero, scaled, unrounded, value, result;
    foreach (acc[c]) begin
      from      = fault == OneScale ? 0 : c[0];
      places    = int'(shift[from]) + int'(fault == LongShift);
      zero      = wide_t'(zero_point);
      scaled    = scale(wide_t'(acc[c]), wide_t'(multiplier[from]), places);
      unrounded = (wide_t'(acc[c]) * wide_t'(multiplier[c]) >>> places) + zero;
      value     = fault == ZeroPointNegated ? scaled - zero : scaled + zero;
      result    = limit(value);
      if (fault == RangeCheckedFirst && limit(unrounded) == unrounded) result = wrap(value, out_bits, out_signed);
      pre_clip[c]  = fault == PreClipWithoutZeroPoint ? scaled : value;
      saturated[c] = fault == FlagMissesLow ? result < value : result != value;
      out[c]       = longint'(fault == OutNotExtended ? wrap(result, 63, 0) : result);
      if (fault == CrossedBits && acc[c][3:0] == 4'd9) out[c][2:1] = {result[1], result[2]};
      if (fault == OneValueWrong && c == 0 && acc[c] == 4660) out[c] += 1;
    end
  end
endmodule
