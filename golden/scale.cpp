#include "golden/scale.hpp"

#include <cmath>

#include "golden/conversion.hpp"

namespace bitexact {
namespace {

constexpr int float64_digits = 53;

// The same value with a multiplier of exactly `digits` bits.
Scale normalised(const Scale& scale, int digits, Rounding rounding = Rounding::half_even) {
  if (scale.multiplier == 0) return {0, digits};
  const int dropped = bit_length(scale.multiplier) - digits;
  const Wide rounded = round_shift(scale.multiplier, dropped, rounding);
  const int carried = bit_length(rounded) - digits;
  return {rounded >> carried, scale.shift - dropped - carried};
}

Scale product(const Scale& a, const Scale& b, int digits) {
  return normalised({a.multiplier * b.multiplier, a.shift + b.shift}, digits);
}

Scale quotient(const Scale& a, const Scale& b, int digits) {
  // Spare bits and a sticky bit below them make one rounding of the truncated quotient equal that of the true one.
  const int spare = digits + 2 + bit_length(b.multiplier);
  const Wide numerator = a.multiplier << spare;
  const int sticky = numerator % b.multiplier != 0 ? 1 : 0;
  return normalised({numerator / b.multiplier * 2 + sticky, a.shift - b.shift + spare + 1}, digits);
}

}  // namespace

Scale Scale::of(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return {static_cast<std::int64_t>(std::ldexp(fraction, float64_digits)), float64_digits - exponent};
}

Scale real_scale(float sx, float sw, float sy, ScaleFormula formula) {
  const Scale y = Scale::of(sy);
  const Scale xw =
      product(Scale::of(sx), Scale::of(sw), formula == ScaleFormula::float64 ? float64_digits : float32_digits);
  if (formula == ScaleFormula::float32_reciprocal)
    return product(xw, quotient({1, 0}, y, float32_digits), float32_digits);
  return quotient(xw, y, formula == ScaleFormula::float32 ? float32_digits : float64_digits);
}

Scale to_q31(const Scale& real) {
  const Scale q31 = normalised(real, 31, Rounding::half_away);
  return q31.shift > 62 ? Scale{0, 31} : q31;
}

Scale reduce_to_q15(const Scale& q31) {
  return {std::min<Wide>(round_shift(q31.multiplier, 16, Rounding::half_up), 32767), q31.shift - 16};
}

Scale to_float32(const Scale& real) { return normalised(real, float32_digits); }

}  // namespace bitexact
