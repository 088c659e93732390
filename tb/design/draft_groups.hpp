// Ports that belong together by their names: the numbered lanes of one field, and the ports of one memory.
#pragma once

#include "tb/design/draft_ports.hpp"

namespace bitexact {

// Makes one port with lanes of "a_0", "a_1" and so on.
void gather_lanes(std::vector<GuessedPort>& ports);
// Finds memories by their address outputs, and gives their control ports the role "memory".
void find_memories(Guess& guess);

}  // namespace bitexact
