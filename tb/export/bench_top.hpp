// The Verilog of an exported bench: its fixed parts, and the top module that joins them to one design.
#pragma once

#include <string_view>

#include "tb/export/vectors.hpp"

namespace bitexact {

[[nodiscard]] std::string_view bench_parts();
[[nodiscard]] std::string bench_top(const Design& design, const Vectors& vectors);

// The design as a synthesized netlist shows it: without parameters and internal signals.
[[nodiscard]] Design as_gates(Design design);

}  // namespace bitexact
