// The HTML report: one self-contained page without scripts, for one run or for a whole suite.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/report/judged_run.hpp"

namespace bitexact {

[[nodiscard]] std::string html_page(std::string_view title, const std::vector<JudgedRun>& runs);

}  // namespace bitexact
