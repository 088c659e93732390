// The one search for a binding under which a design passes: latencies, the order of lanes and beats, delays, skews,
// overlap and pacing. `identify` lets it change the contract too. The model runs in child processes.
#pragma once

#include "tb/dut/model.hpp"
#include "tb/explain/failure.hpp"
#include "tb/sim/fault.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

struct BindingSearch {
  std::uint64_t seed = 1;
  std::optional<int> stalls;  // As in RunOptions.
  int jobs = 1;
  bool contract_is_open = false;
  const Scenario* failing = nullptr;  // If there is one, it must pass too.
};

struct FoundBinding {
  Design design;  // With the changes in its document and its overrides. If it does not pass, the nearest.
  ModelLibrary library;
  Value keys = Value::table();  // Of the contract, that changed.
  bool passes = false;          // A whole run, on a fresh seed.
  std::optional<ProtocolFault> death;
};

[[nodiscard]] FoundBinding search_binding(const Design& design, const ModelLibrary& library,
                                          const BindingSearch& search);

// Fills in `failure.binding`, if another binding passes. That also explains a failure that had no explanation.
void explain_by_binding(const Design& design, const ModelLibrary& library, const BindingSearch& search,
                        Failure& failure);

}  // namespace bitexact
