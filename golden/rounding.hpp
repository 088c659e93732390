// Division by a power of two under each rounding rule.
#pragma once

#include <array>
#include <string_view>

#include "golden/wide.hpp"

namespace bitexact {

enum class Rounding { floor, ceil, trunc, odd, half_up, half_down, half_away, half_zero, half_even };

inline constexpr std::array<std::string_view, 9> rounding_names{
    "floor", "ceil", "trunc", "odd", "half_up", "half_down", "half_away", "half_zero", "half_even"};

// value / 2^shift, rounded. A shift below 0 multiplies.
//
// It compares the remainder with a half instead of adding a half as RTL does, so the two are unlikely to share a
// mistake. The conditions use `|` and `&` because a branch on random data is slow.
template <class T>
[[nodiscard, gnu::always_inline]] inline T round_shift(const T& value, int shift, Rounding rounding) {
  if (shift <= 0) return value << -shift;
  const T below = value >> shift;
  const T rest = value - (below << shift);
  const T half = T{1} << (shift - 1);
  const bool inexact = rest > 0, above = rest > half, tie = rest == half;
  const bool negative = value < 0, odd = (below & 1) != 0;
  bool up = false;
  switch (rounding) {
    case Rounding::floor: break;
    case Rounding::ceil: up = inexact; break;
    case Rounding::trunc: up = inexact & negative; break;
    case Rounding::odd: up = inexact & !odd; break;
    case Rounding::half_up: up = above | tie; break;
    case Rounding::half_down: up = above; break;
    case Rounding::half_away: up = above | (tie & !negative); break;
    case Rounding::half_zero: up = above | (tie & negative); break;
    case Rounding::half_even: up = above | (tie & odd); break;
  }
  return below + static_cast<int>(up);
}

}  // namespace bitexact
