// Finds out what a failing design does instead. It drives the model in this process, so run it in a child.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/run/runner.hpp"

namespace bitexact {

// What stands in place of a failure's kind and text, should its fault be traced to this side of an unobserved sum.
struct StageAccount {
  Failure::Stage stage = Failure::Stage::raw;
  FaultKind kind = FaultKind::unknown;
  std::string text;
  BITEXACT_MEMBERS(stage, kind, text)
};

struct Diagnosis {
  Failure failure;
  Scenario scenario;  // The smallest that was found to fail.
  std::vector<StageAccount> by_stage;
};

struct DiagnosisOptions {
  bool shrink = true;
  std::uint64_t seed = 1;
  std::optional<int> stalls;  // As in RunOptions.
};

[[nodiscard]] Diagnosis diagnose(const Design& design, const ModelInterface& model, const Finding& finding,
                                 const DiagnosisOptions& options);

// As much as can be said without running the design again.
[[nodiscard]] Failure plain_failure(const Design& design, const Finding& finding);

}  // namespace bitexact
