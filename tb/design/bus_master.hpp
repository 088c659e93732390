// The [bus] table: the adapter that speaks the bus, joined to the design's ports.
#pragma once

#include "tb/design/expansion.hpp"

namespace bitexact {

struct BusMaster {
  Adapter adapter;  // Without its side towards the steps.
  int address_bits = 0, write_bits = 0, read_bits = 0;
  std::vector<Bus::Wait> waits;
};

[[nodiscard]] BusMaster read_bus_master(Expansion& expansion, const Value& table);

}  // namespace bitexact
