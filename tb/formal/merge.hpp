// Merges gates that compute the same function. Two circuits for one job mostly agree at many places inside, and once
// those are one, what is left is easy for a SAT solver.
#pragma once

#include "tb/logic/deadline.hpp"
#include "tb/logic/logic.hpp"

namespace bitexact::formal {

// The same function, built in `to`. It must have no products.
[[nodiscard]] Bit merge_equal_gates(const Logic& from, Bit function, Logic& to, Deadline deadline);

// Runs it on random values. Neighbours are mostly bits of one number, so in most rounds they come in runs of
// equal bits, which give small numbers, limits and ties.
void run_random_round(Simulation& simulation, int round);

}  // namespace bitexact::formal
