// Factoring, for a product that must have one of a few values.
#pragma once

#include "golden/format.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// Some divisor of a positive number that lies in `sizes`. It may miss one, above all past 64 bits.
[[nodiscard]] std::optional<Wide> divisor_within(const Wide& number, const Range& sizes, Random& random);

}  // namespace bitexact
