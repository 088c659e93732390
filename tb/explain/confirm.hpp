// A verdict that does not rest on one build of one text. A failure counts only once a conservative build shows it too,
// and where synthesis reads other logic than a simulator does, both must pass.
#pragma once

#include <memory>

#include "tb/run/runner.hpp"

namespace bitexact {

// Runs a design, in the same way each time that it is called.
using Trial = std::function<RunRecord(const Design&, const ModelLibrary&)>;

struct Builds {
  Build first = Build::fast;
  Build second = Build::conservative;  // Make it traced if a failure will get a waveform, which saves a third.
  std::uint64_t cycles = many_cycles;  // About how long the trial is.
};

// The run that decides. Its record's notes say what else was run, and what could not be.
struct Confirmed {
  std::shared_ptr<const Design> design;  // The text that it ran on. The record's finding refers to it.
  ModelLibrary library;
  RunRecord record;
};

[[nodiscard]] Confirmed confirmed_run(const Design& design, const Trial& trial, const Builds& builds = {});
// With the stimulus of `check`. The options must outlive the result.
[[nodiscard]] Confirmed confirmed_check(const Design& design, const RunOptions& options, Builds builds = {});

}  // namespace bitexact
