// Names the cell, package or file that the sources lack, where Verilator's other errors only follow from that.
#pragma once

#include "tb/design/sources.hpp"

namespace bitexact {

[[nodiscard]] bool tells_of_missing(const std::string& verilator_output);
// Throws BuildError if it does.
void refuse_missing(const std::string& verilator_output, const Sources& sources);

}  // namespace bitexact
