// The parts of a network's summary on the terminal.
#pragma once

#include "tb/network/run/sweep.hpp"

namespace bitexact {

// Columns that are as wide as their widest cell; the first is set left and the others right.
[[nodiscard]] std::string table_text(const std::vector<std::vector<std::string>>& rows);
// A layer's name, cut to fit a table.
[[nodiscard]] std::string short_name(const std::string& name);
// The operators that were not captured.
[[nodiscard]] std::string unchecked_lines(const Provenance& provenance);

// All but the verdict.
[[nodiscard]] std::string network_text(const NetworkResult& result, const RunResult& run,
                                       const std::string& outputs_file);
[[nodiscard]] std::string sweep_text(const DesignSweep& sweep);

}  // namespace bitexact
