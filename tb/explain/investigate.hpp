// From a failure as it was found to one that explains itself: shrunk, diagnosed, saved and with a waveform.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/run/runner.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

struct InvestigationOptions {
  bool shrink = true;
  bool wave = true;
  // As in RunOptions.
  std::uint64_t seed = 1;
  std::optional<int> stalls;
};

// Only `finding.scenario` is needed; the rest of it helps. Writes case.json, case.fst and case.gtkw.
[[nodiscard]] Failure investigate(const Design& design, const ModelLibrary& library, const Finding& finding,
                                  ResultsFolder& folder, const InvestigationOptions& options = {});

// Plays a scenario in a child process, under its own power-up and, while it passes, under several others, since the
// same seed gives other registers in another build. The record has a finding if it failed.
[[nodiscard]] RunRecord replay(const Design& design, const ModelLibrary& library, const Scenario& scenario);

}  // namespace bitexact
