// Finds the constant indices that lie outside their ranges, such as `taps[N]` or `link[g + 1]` in the last round.
#pragma once

#include "tb/dut/meaning/tree_text.hpp"

namespace bitexact::meaning {

struct Overrun {
  std::optional<Wide> index;  // None if it cannot be worked out, and so may be inside after all.
  int left = 0, right = 0;    // The range that it is outside.
};

using Overruns = std::map<const SyntaxNode*, Overrun>;  // By the reference that is selected from.

[[nodiscard]] Overruns find_overruns(const SyntaxTree& tree, TreeText& text);

}  // namespace bitexact::meaning
