// Finds the constant indices that lie outside their ranges, such as `taps[N]` or `link[g + 1]` in the last round.
#pragma once

#include "tb/dut/meaning/tree_text.hpp"

namespace bitexact::meaning {

struct Overrun {
  std::optional<Wide> index;  // None if it cannot be worked out, and so may be inside after all.
  int left = 0, right = 0;    // The range that it is outside.
};

struct Overruns {
  std::map<const SyntaxNode*, Overrun> of_references;
  std::set<Spot> of_parameters;  // Their names. The tree has folded these selects away.
};

[[nodiscard]] Overruns find_overruns(const SyntaxTree& tree, TreeText& text);

}  // namespace bitexact::meaning
