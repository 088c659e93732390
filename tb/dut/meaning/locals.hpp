// The variables of functions, tasks and procedural blocks, which Verilator treats more kindly than the standard does.
#pragma once

#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/source_text.hpp"

namespace bitexact {

void find_locals(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards);

// Makes a function's variable start as an x, not with what the last call left in it.
void clear_locals(SourceText& text, const Hazards& hazards);
// Throws InputError for a static variable whose initial value reads a signal. Verilator would assign it each time.
void refuse_static_initialisers(const SourceText& text, const Hazards& hazards);

}  // namespace bitexact
