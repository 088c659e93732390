// Decides what a finished run means for the suite.
#pragma once

#include "tb/regress/suite.hpp"
#include "tb/report/judged_run.hpp"
#include "tb/support/process.hpp"

namespace bitexact {

// `result` is the result.json that the run wrote, if any. A run passes only if that file and its exit code agree.
[[nodiscard]] JudgedRun judge_run(const PlannedRun& plan, const Finished& finished, Value result);

}  // namespace bitexact
