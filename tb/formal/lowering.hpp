// Writes a design that Verilator has elaborated as plain Verilog, for a Yosys that reads little SystemVerilog.
// Imports, types, casts and parameters are gone by then; arrays become vectors, and `return` becomes a flag.
#pragma once

#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact::formal {

struct Lowered {
  std::string text;
  std::vector<int> lines;  // For each of its lines, that of Verilator's input.
  std::string obstacle;    // What cannot be lowered, if anything; `lines` then ends at it.
};

// From the dump of `verilator --xml-only`. Lines that are not in `source_name` count as 0.
[[nodiscard]] Lowered lower(const fs::path& dump, std::string_view source_name);

}  // namespace bitexact::formal
