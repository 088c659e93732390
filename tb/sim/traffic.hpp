// Says at which step and address of a bus, or at which address of a memory, something happened.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

// From the wrapper's port with a BusStatus: the waits that have made a difference, as a stall mask.
[[nodiscard]] std::uint32_t bus_waits_met(const void* port);
// Likewise: "step 3 polls address 0x4, and has no match". Nothing if there is no bus, or no transfer under way.
[[nodiscard]] std::optional<std::string> stuck_step(const Binding& binding, const void* port);

// "step 4, address 0x208". Nothing for a result that comes on a plain channel.
[[nodiscard]] std::optional<std::string> address_of_result(const Design& design, const Field& field, int row, int col);

}  // namespace bitexact
