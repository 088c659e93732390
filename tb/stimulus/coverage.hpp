// Counts which goals the cases that a design took have hit, and finds cases for the rest.
#pragma once

#include <span>

#include "golden/batch.hpp"
#include "tb/stimulus/directed.hpp"
#include "tb/stimulus/goals.hpp"

namespace bitexact {

// The indices of the goals that a batch hits. `sums` are its raw sums.
[[nodiscard]] std::vector<std::size_t> goals_hit(std::span<const Goal> goals, const Batch& batch, const Column& sums);

// A case that hits the goal, if the solver can find one.
[[nodiscard]] std::optional<Case> find_witness(const Goal& goal, const Contract& contract, const CaseSolver& solver,
                                               Random& random);

}  // namespace bitexact
