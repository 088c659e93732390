// The coverage goals on values that a contract calls for.
#pragma once

#include <string>
#include <vector>

#include "tb/stimulus/aim.hpp"

namespace bitexact {

// What one lane of one case can show. Roundings count only where the output shows which way they went.
enum class Trait {
  negative_sum,
  zero_sum,
  positive_sum,
  least_sum,
  greatest_sum,
  tie,
  even_tie,
  odd_tie,
  negative_even_tie,
  negative_odd_tie,  // By the integer below the tie.
  under_half,
  over_half,
  negative_under_half,
  negative_over_half,
  first_tie,
  negative_first_tie,  // Of a double recipe, where it decides the result.
  on_lower_limit,
  one_under_limit,
  on_upper_limit,
  one_over_limit,
  carry_over_limit,
  clipped_low,
  clipped_high,
  not_clipped,
};

struct Goal {
  enum class Kind {
    trait,         // `index` is a Trait. With a `condition`, under that setting only.
    trait_in_all,  // In every lane.
    sum_bits,      // `index` is the width of a sum, negated for a negative one.
    setting,       // The `condition` occurs.
    operand_pair,  // `index` has a bit each for x and w being at their greatest, not least.
  };

  std::string name;
  Kind kind = Kind::trait;
  int index = 0;
  std::optional<std::pair<Key, Wide>> condition;
  Aim aim;            // Leads the solver to it.
  std::string proof;  // Why it is unreachable, if that follows from ranges alone.
};

[[nodiscard]] std::vector<Goal> value_goals(const Contract& contract);

}  // namespace bitexact
