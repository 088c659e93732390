// Patterns of stalls.
#pragma once

#include "tb/sim/scenario.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// Each valid, ready, enable and wait of a bus is withheld in this share of the cycles.
[[nodiscard]] Timing steady_stalls(const Binding& binding, int percent, Random& random);
// By `turn`: full rate, scattered stalls, slow outputs, slow inputs, bursts on everything, or receivers that wait.
// A bus has two more turns, in which it alone waits.
[[nodiscard]] Timing mixed_stalls(const Binding& binding, std::uint64_t turn, Random& random);

// So many beats, evenly spread, in so many cycles.
struct Rate {
  int beats = 1, cycles = 1;
};
// Each stall mask's signals are withheld but at their rate.
[[nodiscard]] Timing at_rates(const std::vector<std::pair<std::uint32_t, Rate>>& rates);

}  // namespace bitexact
