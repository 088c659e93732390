// Patterns of stalls.
#pragma once

#include "tb/sim/scenario.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// Each valid, ready and enable is withheld in this share of the cycles.
[[nodiscard]] Timing steady_stalls(const Binding& binding, int percent, Random& random);
// By `turn`: full rate, scattered stalls, slow outputs, slow inputs, or bursts on everything.
[[nodiscard]] Timing mixed_stalls(const Binding& binding, std::uint64_t turn, Random& random);

}  // namespace bitexact
