// Tells a circuit's control registers from those that hold its data. Any choice is sound; a good one keeps the
// control graph small and lets a stall leave the data as it is.
#pragma once

#include "tb/formal/environment.hpp"

namespace bitexact::formal {

// What the protocol reads: each input's ready, each output's valid and ready, and Circuit::diverges.
[[nodiscard]] Word handshakes(const Circuit& circuit);

// Indices into the circuit's registers.
[[nodiscard]] std::vector<std::size_t> control_registers(Environment& environment);

// For each node, whether it depends on one of the seeds, in this cycle or through any number of registers.
[[nodiscard]] std::vector<bool> influenced_by(const Circuit& circuit, const Word& seeds);

}  // namespace bitexact::formal
