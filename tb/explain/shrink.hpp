// Makes a failing scenario as small as it will go: fewest cases, stalls and terms, and smallest values.
#pragma once

#include "tb/sim/player.hpp"

namespace bitexact {

// `scenario` must fail as `outcome` says. The result fails in the same way. The work is limited by a count of cycles,
// not by time, so it repeats exactly.
[[nodiscard]] Scenario shrink(Player& player, Scenario scenario, const Outcome& outcome);

}  // namespace bitexact
