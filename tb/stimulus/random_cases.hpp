// Random cases, drawn straight into a batch.
#pragma once

#include "golden/batch.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

enum class Spread {
  // Seven cases in eight have their scale and operands matched so that most outputs are not clamped, since a clamp
  // hides the sum behind it. The eighth is uniform.
  telling,
  uniform,
};

// Replaces the batch's cases. Configuration lasts for a random number of cases, or for all if `one_configuration`.
// `terms` narrows the lengths that the contract allows.
void draw_random_cases(Batch& batch, std::size_t count, Spread spread, bool one_configuration, Random& random,
                       const std::optional<Range>& terms = {});

}  // namespace bitexact
