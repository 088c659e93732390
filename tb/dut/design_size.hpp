// About what one cycle of a design costs to simulate.
#pragma once

#include <cstdint>

#include "tb/design/netlist.hpp"

namespace bitexact {

// Of all its instances, where a cell is sixteen signals: about one multiplier with its registers.
[[nodiscard]] std::uint64_t cells_in(const Netlist& netlist);

}  // namespace bitexact
