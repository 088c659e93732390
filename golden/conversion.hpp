// From a raw sum to an output: scale and round by a recipe, add the zero point, clamp, apply the overflow rule.
#pragma once

#include <array>
#include <string_view>

#include "golden/rounding.hpp"
#include "golden/wide.hpp"

namespace bitexact {

enum class Recipe { exact, single, double_away, double_up, float32 };
enum class Overflow { saturate, saturate_symmetric, wrap };

inline constexpr std::array<std::string_view, 5> recipe_names{"exact", "single", "double", "double_up", "float32"};
inline constexpr std::array<std::string_view, 3> overflow_names{"saturate", "saturate_symmetric", "wrap"};

inline constexpr int first_rounding_shift = 31;  // Where the double recipes round first.
inline constexpr int float32_digits = 24;

// The defaults convert to int8 with a scale of 1.
template <class T = Wide>
struct Conversion {
  T multiplier = 1;  // The scale is multiplier / 2^shift.
  int shift = 0;
  Recipe recipe = Recipe::exact;
  Rounding rounding = Rounding::half_even;  // Of the exact recipe only.
  T zero_point = 0;
  bool relu = false;
  T out_min = -128, out_max = 127;             // The output type's own limits.
  T clamp_min = out_min, clamp_max = out_max;  // One that equals the type's own is left to `overflow`.
  Overflow overflow = Overflow::saturate;
};

template <class T = Wide>
struct Converted {
  T pre_clip, out;

  [[nodiscard]] bool saturated() const { return pre_clip != out; }
};

// The nearest value that a float32 significand holds, ties to even.
template <class T>
[[nodiscard]] T to_float32_digits(const T& value) {
  const int dropped = std::max(0, bit_length(value) - float32_digits);
  return round_shift(value, dropped, Rounding::half_even) << dropped;
}

// acc * multiplier / 2^shift, rounded as the recipe says.
template <class T>
[[nodiscard, gnu::always_inline]] inline T rescale(const T& acc, const Conversion<T>& how) {
  if (how.recipe == Recipe::exact) return round_shift<T>(acc * how.multiplier, how.shift, how.rounding);
  if (how.recipe == Recipe::float32) {
    const T product = to_float32_digits<T>(to_float32_digits(acc) * to_float32_digits(how.multiplier));
    return round_shift(product, how.shift, Rounding::half_even);
  }
  if (how.recipe == Recipe::single || how.shift <= first_rounding_shift) {
    return round_shift<T>(acc * how.multiplier, how.shift, Rounding::half_up);
  }
  const T high = round_shift<T>(acc * how.multiplier, first_rounding_shift, Rounding::half_up);
  return round_shift(high, how.shift - first_rounding_shift,
                     how.recipe == Recipe::double_away ? Rounding::half_away : Rounding::half_up);
}

template <class T>
[[nodiscard, gnu::always_inline]] inline T apply_overflow(const T& value, const T& min, const T& max, Overflow rule) {
  if (rule == Overflow::wrap) return min + floor_mod<T>(value - min, max - min + 1);
  const T lowest = rule == Overflow::saturate_symmetric ? std::max<T>(min, -max) : min;
  return std::min(std::max(value, lowest), max);
}

// The clamp, lower limit first, and then the overflow rule.
template <class T>
[[nodiscard, gnu::always_inline]] inline T limit(T value, const Conversion<T>& how) {
  if (how.relu) value = std::max(value, how.zero_point);
  if (how.clamp_min != how.out_min) value = std::max(value, how.clamp_min);
  if (how.clamp_max != how.out_max) value = std::min(value, how.clamp_max);
  return apply_overflow(value, how.out_min, how.out_max, how.overflow);
}

template <class T>
[[nodiscard, gnu::always_inline]] inline Converted<T> convert(const T& acc, const Conversion<T>& how) {
  const T pre_clip = rescale(acc, how) + how.zero_point;
  return {pre_clip, limit(pre_clip, how)};
}

// The least and the greatest value that limit() leaves as it is.
template <class T>
[[nodiscard]] T lower_limit(const Conversion<T>& how) {
  T lowest = std::max(how.out_min, how.clamp_min);
  if (how.overflow == Overflow::saturate_symmetric) lowest = std::max<T>(lowest, -how.out_max);
  return how.relu ? std::max(lowest, how.zero_point) : lowest;
}

template <class T>
[[nodiscard]] T upper_limit(const Conversion<T>& how) {
  return std::min(how.out_max, how.clamp_max);
}

}  // namespace bitexact
