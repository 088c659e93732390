// The summary on the terminal.
#pragma once

#include "tb/report/report.hpp"

namespace bitexact {

// One screen of text, of any command's report.
[[nodiscard]] std::string summary(const Report& report);

// One labelled line of it. Long text is folded under its first word.
[[nodiscard]] std::string summary_line(std::string_view label, std::string_view text, bool fold = true);
[[nodiscard]] std::string stage_text(const StageCount& count, bool observed);

}  // namespace bitexact
