// Edits to the text that make Verilator yield an x wherever the standard does. It then gives each x a random value.
#pragma once

#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/source_text.hpp"

namespace bitexact {

// A read outside a range gives an x, bit by bit, and a write there does nothing.
void guard_selects(SourceText& text, const Hazards& hazards);
// A division by 0 gives an x, and so does a negative power of 0.
void guard_divisions(SourceText& text, const Hazards& hazards);

}  // namespace bitexact
