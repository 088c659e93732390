// The summary on the terminal.
#pragma once

#include "tb/report/report.hpp"

namespace bitexact {

// One screen of text, of any command's report.
[[nodiscard]] std::string summary(const Report& report);

}  // namespace bitexact
