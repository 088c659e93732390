// Elaborates a design, or takes the result from the cache if no file or option behind it has changed.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

// Adds to `sources.verilator_args` if the .v files can only be read as Verilog-2005.
[[nodiscard]] Netlist elaborate(Sources& sources);

// Reads a design file, elaborates its RTL and checks the one against the other.
[[nodiscard]] Design load_design(const fs::path& path, const Overrides& overrides = {});

// rtl/bx_engine.toml
[[nodiscard]] fs::path built_in_engine();

}  // namespace bitexact
