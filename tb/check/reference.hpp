// What a formula gives for every case of a batch, in host integers.
#pragma once

#include "golden/batch.hpp"
#include "tb/check/results.hpp"

namespace bitexact {

// The narrowest host in which no step of a written formula overflows.
[[nodiscard]] Host host_for(const Formula& formula);

// For each case, whether past() would reach back beyond the batch or over a change of configuration. Empty if the
// formula has no past().
[[nodiscard]] std::vector<bool> unsettled_cases(const Batch& batch);
[[nodiscard]] bool has_history(const Formula& formula, const Line& line);
// Copies those cases' values of each line that depends on past().
void copy_unsettled(const Batch& batch, const Results& from, Results& to);

// Fills in each line that has no axis k, from what the design gave for the earlier lines that it shows. Where such a
// value is one that the line cannot have, the case's later lines have no meaning, and are expected to be as they were
// seen.
void evaluate_lines(const Batch& batch, const Results& observed, Results& expected);

}  // namespace bitexact
