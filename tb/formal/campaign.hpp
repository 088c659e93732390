// Runs a stimulus against every mutant, and sorts those that survive it.
#pragma once

#include "tb/formal/mutants.hpp"
#include "tb/run/runner.hpp"

namespace bitexact::formal {

struct Fate {
  enum class Kind { killed, equivalent, survived };
  Kind kind = Kind::survived;
  std::string note;  // Of a survivor: what is known about it.
  BITEXACT_MEMBERS(kind, note)
};

// One for each mutant. Each proof of equivalence may take `proof_seconds`.
[[nodiscard]] std::vector<Fate> run_campaign(const MutatedDesign& mutated, const FlatDesign& flat,
                                             const ModelLibrary& library, const RunOptions& options,
                                             double proof_seconds);

}  // namespace bitexact::formal
