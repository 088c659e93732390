// Turns what a proof found into scenarios that a simulation can play.
#pragma once

#include "tb/formal/environment.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact::formal {

// The cycles from a reset to something wrong.
struct Trail {
  struct Entry {
    const Cycle* cycle = nullptr;
    std::optional<int> generation;  // Of the variables that its other cases are made of, if those matter.
  };
  std::vector<Entry> cycles;
  std::optional<int> followed;  // Which of the cases since the reset. If none is named, the last.
};

// The followed case alone; all the cases under the trail's stalls; and those again, for receivers that wait for valid.
[[nodiscard]] std::vector<Scenario> scenarios_of(Environment& environment, const Trail& trail,
                                                 const Assignment& witness);

}  // namespace bitexact::formal
