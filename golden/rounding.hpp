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
// It compares the value with the tie instead of adding a half or testing bits as RTL does, so the two are unlikely to
// share a mistake. Each rule is one bound, which leaves no branch on the data, so loops over it vectorise.
template <class T>
[[nodiscard, gnu::always_inline]] inline T round_shift(const T& value, int shift, Rounding rounding) {
  if (shift <= 0) return value << -shift;
  const T below = value >> shift;
  const T whole = below << shift, tie = (below * 2 + 1) << (shift - 1);
  const T negative = value < 0 ? 1 : 0, odd = below & 1;
  T stays = value;  // Anything greater rounds up.
  switch (rounding) {
    case Rounding::floor: break;
    case Rounding::ceil: stays = whole; break;
    case Rounding::trunc: stays = value < 0 ? whole : value; break;
    case Rounding::odd: stays = odd == 0 ? whole : value; break;
    case Rounding::half_up: stays = tie - 1; break;
    case Rounding::half_down: stays = tie; break;
    case Rounding::half_away: stays = tie - 1 + negative; break;
    case Rounding::half_zero: stays = tie - negative; break;
    case Rounding::half_even: stays = tie - odd; break;
  }
  return below + (value > stays ? 1 : 0);
}

}  // namespace bitexact
