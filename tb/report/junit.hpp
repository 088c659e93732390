// The JUnit XML file: a test suite for each run, with raw sums, outputs and protocol as its test cases.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/report/judged_run.hpp"

namespace bitexact {

// A run has a failure or an error in it exactly when its outcome is not `passed`.
[[nodiscard]] std::string junit_xml(std::string_view title, const std::vector<JudgedRun>& runs);

}  // namespace bitexact
