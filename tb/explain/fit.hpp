// Searches for the hypotheses that predict every sample of a symptom, the right ones as well as the wrong.
#pragma once

#include "tb/explain/hypothesis.hpp"
#include "tb/explain/symptom.hpp"

namespace bitexact {

struct HypothesisFit {
  Hypothesis hypothesis;
  std::vector<NodeChange> changes;  // If it is a fault of nodes.
  std::set<NodeId> blamed;          // The values that those change.
  // Which side of an unobserved sum it is on, unless it could be on either.
  std::optional<Failure::Stage> stage;
  bool is_pair = false;
};

// The likeliest first; none if nothing fits. Those that hold in every lane and mode rule out those that hold only where
// values are wrong. The symptom must outlive them.
[[nodiscard]] std::vector<HypothesisFit> fitting_hypotheses(Symptom& symptom);

// The sentences of those that blame something else than the first does.
[[nodiscard]] std::vector<std::string> rivals_of_first(const std::vector<HypothesisFit>& fits);

}  // namespace bitexact
