// What a directed case is for, and the list of those that a contract calls for.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "golden/contract.hpp"

namespace bitexact {

enum class Target {
  // Where the dropped bits of sum * multiplier lie.
  half,
  whole,
  under_half_of_first,  // A tie of a double recipe's first rounding, just where it decides the second.
  over_half_of_first,
  half_and_a_bit,  // One further bit set or cleared, anywhere: for the sticky logic.
  half_less_a_bit,
  whole_and_a_bit,
  float_edge,  // Half a float32 step from a tie.
  // What pre_clip is.
  lower_limit,
  upper_limit,
  type_limit,
  zero_point,
  power_of_output,  // Far past the limits too, where a narrow intermediate wraps.
  power_of_product,
  // What the sum is.
  power_of_sum,
  end_of_sums,
  zero_sum,
  // What the operands are.
  corner_pair,         // One term has this pair of corners.
  extreme_neighbours,  // A few neighbouring terms have the largest products.
  there_and_back,      // The partial sum goes as far as it can and returns.
  small_terms,
  all_corners,  // Every operand and setting is at a corner, and the scale is not matched to the sum.
};

[[nodiscard]] constexpr bool is_on_fraction(Target target) { return target <= Target::float_edge; }
[[nodiscard]] constexpr bool is_on_output(Target target) { return target <= Target::power_of_product; }
[[nodiscard]] constexpr bool is_on_sum(Target target) { return target <= Target::zero_sum; }

struct Aim {
  Target target = Target::half;
  bool negative = false;
  int step = 0;  // -1, 0 or 1 from the target: in units of the sum, or of pre_clip where that is the target.
  // On a fraction: exactly on it (0), or as close above (1) or below (-1) as any sum gets.
  // On pre_clip: that many halves are added before rounding.
  int side = 0;
  std::optional<int> detail;  // The parity below a tie, an exponent or a pair of corners. Random if left out.
  std::optional<std::pair<Key, Wide>> forced;
  int modes = -1;           // An index into mode_combinations(); random if -1.
  bool every_lane = false;  // If not, alternate rows and columns get other values.
};

// Every mix of the contract's choices that can behave differently. A value of -1 does not matter.
[[nodiscard]] std::vector<PerKey<int>> mode_combinations(const Contract& contract);

// In the order in which they are run: the extremes first.
[[nodiscard]] std::vector<Aim> directed_aims(const Contract& contract);

inline constexpr int corners_of_operand = 7;  // min, max, min + 1, max - 1, and -1, 0 and 1 from the zero point.

}  // namespace bitexact
