// The coverage goals of time: stalls, rests and resets that the design must really have been put through.
#pragma once

#include "tb/run/runner.hpp"

namespace bitexact {

[[nodiscard]] std::vector<GoalResult> timing_goals(const Design& design, const RunOptions& options,
                                                   const RunRecord& record);

}  // namespace bitexact
