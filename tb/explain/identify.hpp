// Searches for the contract under which a design passes. It drives the model in this process.
#pragma once

#include "tb/explain/hypothesis.hpp"

namespace bitexact {

struct Identity {
  Design design;                 // With the changes made.
  Value keys = Value::table();   // Of the contract, that changed.
  std::vector<FaultKind> kinds;  // Of each change, as a hypothesis has them.
  std::vector<std::string> sentences;
  bool passes = false;  // On fresh cases, with stalls.
};

// Changes one thing at a time, whichever explains the most, until the design passes or nothing helps.
// `failing` are cases that are known to fail, and `stalls` is as in RunOptions.
[[nodiscard]] Identity fit_contract(const Design& design, const ModelInterface& model, std::vector<Case> failing,
                                    std::uint64_t seed, int most_changes, std::optional<int> stalls = {});

// Finds the latencies at which the results are steady, and then the contract.
[[nodiscard]] Identity identify(const Design& design, const ModelInterface& model, std::uint64_t seed);
// For a design that passes: the other values of contract keys that fit everything it was seen to do.
[[nodiscard]] std::vector<Value> indistinguishable(const Design& design, const ModelInterface& model,
                                                   std::uint64_t seed);

// The design with these keys set, or nothing if its ports cannot carry that contract.
[[nodiscard]] std::optional<Design> with_keys(const Design& design, const Value& keys);

}  // namespace bitexact
