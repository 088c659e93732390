// Explains a wrong value that neither a power-up nor the timing accounts for.
#pragma once

#include "tb/explain/diagnose.hpp"
#include "tb/explain/exhibit.hpp"

namespace bitexact {

struct ValueExplanation {
  FaultKind kind = FaultKind::unknown;
  std::optional<Failure::Stage> stage;  // Where the sums are not observed, but the evidence tells.
  Value behaves_as = Value::table();
  std::string before, after;       // The sentences on either side of the worked example.
  bool is_guess = true;            // Nothing predicts the values.
  bool outlasts_power_up = false;  // Most wrong values are the same, whatever the registers held at first.
  // Where faults on both sides of an unobserved sum fit: what is to be said once the side is known.
  std::vector<ValueExplanation> by_stage;
};

// What it says is true of the exhibit's wrong value. If the options allow shrinking, the exhibit may become another one
// that shows the fault better.
[[nodiscard]] ValueExplanation explain_wrong_value(Exhibit& exhibit, const DiagnosisOptions& options);

}  // namespace bitexact
