// The sum inside a design whose file does not bind it.
#pragma once

#include "tb/suspects/matching.hpp"

namespace bitexact {

struct RawSignal {
  bool is_right = false;  // If not, it holds a wrong sum that the design converts as it should.
  std::string says;       // Which signal it is, and how to bind it.
  BITEXACT_MEMBERS(is_right, says)
};

// Nothing if `raw` is bound or is an input, or if no signal holds it. `lane` is the one that was matched.
[[nodiscard]] std::optional<RawSignal> find_raw(const Design& design, const FlatDesign& flat, const Matches& matches,
                                                const Mismatch& lane);

}  // namespace bitexact
