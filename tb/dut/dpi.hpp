// The user's C and C++ sources, which hold the functions that the RTL imports through DPI.
#pragma once

#include "tb/design/sources.hpp"

namespace bitexact {

// Of the sources, the headers that they include, their flags and the libraries among those.
[[nodiscard]] std::string dpi_digest(const Sources& sources);
// Compiles them beside the model that Verilator wrote to `folder`, if it imports anything. Gives the linker's words.
[[nodiscard]] std::vector<std::string> compile_dpi(const Sources& sources, const fs::path& folder);

}  // namespace bitexact
