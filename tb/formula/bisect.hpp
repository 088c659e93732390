// Decides whether a node of a formula can be other than 0, by halving the ranges of what it depends on.
#pragma once

#include "tb/formula/satisfy.hpp"

namespace bitexact {

// In one lane. The work is limited by a count of the spans that are worked out.
[[nodiscard]] Satisfied bisect(Lane& lane, int row, int col, NodeId condition, std::int64_t most_steps);

}  // namespace bitexact
