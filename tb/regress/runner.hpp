// Runs a suite: each run is a child process with a results folder of its own.
#pragma once

#include <functional>

#include "tb/regress/suite_result.hpp"

namespace bitexact {

struct SuiteOptions {
  fs::path program;
  std::string version;
  Shard shard;
  int jobs = 1;
  std::function<void(const std::string&)> progress;  // Gets a line as each run ends.
};

// The reports are written before the first run and again as runs end, so an interruption keeps what has finished and
// never leaves an older verdict standing.
[[nodiscard]] SuiteResult run_suite(const Suite& suite, const SuiteOptions& options, ResultsFolder& folder);

}  // namespace bitexact
