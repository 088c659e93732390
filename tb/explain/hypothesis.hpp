// A hypothesis predicts what the design gives. It is believed only if it predicts every sample, right or wrong.
#pragma once

#include <functional>
#include <string>

#include "tb/explain/evidence.hpp"
#include "tb/explain/failure.hpp"

namespace bitexact {

using Prediction = std::function<bool(const Sample&)>;

struct Hypothesis {
  FaultKind kind = FaultKind::unknown;
  std::string says;  // A sentence without its full stop.
  Prediction predicts;
  // The contract keys that say the same, if there are any.
  Value keys = Value::table();
};

using Hypotheses = std::vector<Hypothesis>;

// Standard contracts that differ in one respect, in order of preference. The evidence must outlive them.
[[nodiscard]] Hypotheses other_sum_contracts(const Evidence& evidence);
[[nodiscard]] Hypotheses other_conversion_contracts(const Evidence& evidence);

}  // namespace bitexact
