// The number theory behind ties: which multiple comes closest to a given remainder.
#pragma once

#include "golden/format.hpp"

namespace bitexact {

struct Closest {
  Wide at, excess;
};

// The least `at` in `range` that minimises excess = (at * factor - target) mod modulus. It takes as many steps as
// Euclid's algorithm, however large the range is.
[[nodiscard]] Closest closest_above(const Wide& factor, const Wide& target, const Wide& modulus, const Range& range);

}  // namespace bitexact
