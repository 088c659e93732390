// Keeps the failing cases of a suite, so that every later run tries them first.
#pragma once

#include "tb/report/judged_run.hpp"

namespace bitexact {

// Copies the saved case of each run that failed and was not meant to. Gives the files that are new.
std::vector<fs::path> keep_failures(const std::vector<JudgedRun>& runs, const fs::path& corpus);

}  // namespace bitexact
