// Chooses what an exported bench plays: a saved scenario, or the plan of a check cut to an event-driven simulator's
// pace.
#pragma once

#include "tb/export/vectors.hpp"
#include "tb/run/plan.hpp"

namespace bitexact {

void add_scenario(Vectors& vectors, const Design& design, const Scenario& scenario);

enum class Extent {
  whole,
  brief,  // Without the sweep, the long runs and the directed timings.
};
void add_plan(Vectors& vectors, const Design& design, RunOptions options, Extent extent);

}  // namespace bitexact
