// Elaborates a design, or takes the result from the cache if no file or option behind it has changed.
#pragma once

#include "tb/design/design.hpp"
#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

// Adds to `sources.verilator_args` what Verilator needs to read them: that the .v files are Verilog-2005, or that a
// lint code is one of a newer version. Refuses RTL that means something else in every simulator, such as two drivers.
[[nodiscard]] Netlist elaborate(Sources& sources);
// The tree behind that netlist, and nothing refused but what Verilator cannot read.
[[nodiscard]] SyntaxTree syntax_tree_of(Sources& sources, std::string* manifest = nullptr);
// Throws InputError if a file has changed since the netlist was made.
void expect_unchanged(const Sources& sources, const Netlist& netlist);

// Reads a design file, elaborates its RTL and checks the one against the other.
[[nodiscard]] Design load_design(const fs::path& path, const Overrides& overrides = {});

// rtl/bx_engine.toml
[[nodiscard]] fs::path built_in_engine();

}  // namespace bitexact
