// The cases that a failing design is traced on: some that it gets wrong in one lane, and some that it gets right.
#pragma once

#include "tb/sim/player.hpp"

namespace bitexact {

struct Specimens {
  std::vector<Case> pool;    // Solved and random ones.
  std::vector<Case> chosen;  // Fewer, and about half of them wrong if there are that many.
};

// `outcome` is that of the scenario, and gives the lane. The larger the design is, in terms, the fewer cases there are.
[[nodiscard]] Specimens choose_specimens(const Design& design, Player& player, const Scenario& scenario,
                                         const Outcome& outcome, std::size_t size, std::uint64_t seed);

// Where a case's value for the lane of the mismatch is in the column of its result.
[[nodiscard]] std::size_t position_of(const Contract& contract, const Mismatch& lane, std::size_t index);

}  // namespace bitexact
