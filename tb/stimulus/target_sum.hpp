// Solves for the sum that puts a conversion on a tie, on a limit or on a power of two.
#pragma once

#include "tb/stimulus/aim.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// A sum in `reach` that meets an aim on the output, if this conversion has one.
[[nodiscard]] std::optional<Wide> sum_for(const Aim& aim, const Conversion<>& how, const Range& reach, Random& random);

// A value of the range whose bit length, not its size, is uniform.
[[nodiscard]] Wide of_any_size(const Range& range, Random& random);

}  // namespace bitexact
