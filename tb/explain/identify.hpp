// Searches for the contract and the latencies under which a design passes. It drives the model in this process.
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
// `suspects` are cases that are known to fail, and `stalls` is as in RunOptions.
[[nodiscard]] Identity fit_contract(const Design& design, const ModelInterface& model, std::vector<Case> suspects,
                                    std::uint64_t seed, int most_changes, std::optional<int> stalls = {});

// Latencies for the outputs that have one, under which the design passes; one entry for each output.
using Latencies = std::vector<std::optional<int>>;
[[nodiscard]] std::optional<Latencies> passing_latencies(const Design& design, const ModelInterface& model,
                                                         std::uint64_t seed, std::optional<int> stalls = {});
[[nodiscard]] Design with_latencies(Design design, const Latencies& latencies);
// Every output moved by the same number of cycles, then each alone; the shortest first.
[[nodiscard]] std::vector<Latencies> other_latencies(const Design& design);
// A few random cases at full rate, under one configuration.
[[nodiscard]] Segment random_segment(const Design& design, std::uint64_t seed);

// Latencies first, then the contract.
[[nodiscard]] Identity identify(const Design& design, const ModelInterface& model, std::uint64_t seed);
// For a design that passes: the other values of contract keys that fit everything it was seen to do.
[[nodiscard]] std::vector<Value> indistinguishable(const Design& design, const ModelInterface& model,
                                                   std::uint64_t seed);

// The design with these keys set, or nothing if its ports cannot carry that contract.
[[nodiscard]] std::optional<Design> with_keys(const Design& design, const Value& keys);

}  // namespace bitexact
