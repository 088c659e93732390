// Tries small changes to a failing design on the interpreter, for those under which it passes.
#pragma once

#include <map>

#include "tb/suspects/changes.hpp"
#include "tb/suspects/dataflow.hpp"
#include "tb/suspects/specimens.hpp"

namespace bitexact {

struct Remedy {
  Change change;
  // All cases pass with it, also under stalls. If not, the failing scenario does, and most other wrong values are gone.
  bool is_whole = false;
};

// How the model fails.
struct FailingRun {
  Scenario scenario;
  Outcome outcome;
  bool is_chance = false;     // Another power-up has another outcome.
  std::optional<int> stalls;  // As in RunOptions.
};

// Only the given lines are changed, the nearest first, for as long as a count of steps lasts. Finds nothing if the
// interpreter does not fail as the model does.
[[nodiscard]] std::vector<Remedy> find_remedies(const Design& design, FlatDesign flat, const ModelInterface& model,
                                                const FailingRun& failing, const Specimens& specimens,
                                                const std::map<Origin, Distance>& lines, const ParameterUses& uses);

}  // namespace bitexact
