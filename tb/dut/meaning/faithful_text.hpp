// The edits that make Verilator simulate what the RTL means. The user's files stay as they are.
#pragma once

#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/source_text.hpp"

namespace bitexact {

// Gives a sentence for each thing that had to be left out. Throws InputError where no edit would do.
[[nodiscard]] std::vector<std::string> make_faithful(SourceText& text, const Hazards& hazards);

}  // namespace bitexact
