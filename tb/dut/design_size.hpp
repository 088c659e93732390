// About what one cycle of a design costs to simulate.
#pragma once

#include <cstdint>

#include "tb/design/netlist.hpp"

namespace bitexact {

// Of all its instances, where a cell is sixteen signals: about one multiplier with its registers.
[[nodiscard]] std::uint64_t cells_in(const Netlist& netlist);

// Verilator works on a vector of up to this width word by word, and on a wider one by calls that copy all of it.
inline constexpr int widest_expanded_bits = 2048;
[[nodiscard]] bool has_unexpanded_vector(const Netlist& netlist);

}  // namespace bitexact
