// The parts of a network's summary on the terminal.
#pragma once

#include "tb/report/report.hpp"

namespace bitexact {

// A layer's name, cut to fit a table.
[[nodiscard]] std::string short_name(const std::string& name);
// The operators that were not captured.
[[nodiscard]] std::string unchecked_lines(const std::vector<reported::Unchecked>& operators);

// All but the notes and the verdict.
[[nodiscard]] std::string network_lines(const Report& report);

}  // namespace bitexact
