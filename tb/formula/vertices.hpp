// A closer bound on a sum whose two sides share an input, as those of an interpolation do.
#pragma once

#include "tb/formula/operator.hpp"

namespace bitexact {

// A range that holds every value of the node, if it is such a sum or difference.
[[nodiscard]] std::optional<Range> vertex_bounds(const Formula& formula, NodeId id);

}  // namespace bitexact
