// Sets the built-in engine up for a layer.
#pragma once

#include "tb/design/design.hpp"
#include "tb/network/lowering.hpp"

namespace bitexact {

// The engine with the widths that the layer's types need, and a contract that takes its sums and its recipe.
// `engine` is the design as the user set it up; its overrides win. `sums` is the range of the layer's true sums.
[[nodiscard]] Design engine_for(const Design& engine, const Lowering& lowering, const Range& sums);

}  // namespace bitexact
