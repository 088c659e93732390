// Faults in which a right value gets to the wrong place: another input, case or lane.
#pragma once

#include "tb/explain/hypothesis.hpp"
#include "tb/explain/symptom.hpp"

namespace bitexact {

// Inputs that are mixed up or come from another case, and sums that start from an earlier one. The symptom must outlive
// the faults.
void add_place_faults(Symptom& symptom, FaultList& list);

// Faults with one unknown for each lane, shift or entry of a table, such as "which column does this one take w from?".
// The unknowns are solved from the samples, and a fault is added only if all of them can be.
void add_solved_faults(Symptom& symptom, FaultList& list);

// If the results are all there and right, but in other lanes.
[[nodiscard]] std::optional<Hypothesis> crossed_lanes(const Evidence& evidence, const Line& line);

}  // namespace bitexact
