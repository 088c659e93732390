// The standard signals of each kind of bus, and how they are found among a design's ports.
#pragma once

#include <span>
#include <string_view>

#include "tb/design/netlist.hpp"

namespace bitexact {

struct BusSignal {
  enum class Role { bit, response, address, write_data, read_data, strobes, ones, zeros };
  enum class Absent { refused, low, high };

  std::string_view name;  // In the standard, and on the adapter.
  Direction direction;    // At the design.
  Role role = Role::bit;
  Absent absent = Absent::refused;
  std::string_view spellings{};  // Where they are not just the name.
};

struct BusKind {
  std::string_view name, adapter;
  std::span<const BusSignal> signals;
};

// APB, AXI4-Lite and Wishbone.
[[nodiscard]] std::span<const BusKind> standard_buses();
// The port that is `prefix` and then the signal's name, in any case, with or without _i and _o. Null if there is none.
[[nodiscard]] const Signal* find_bus_port(const Module& top, std::string_view prefix, const BusSignal& signal);

struct FoundBus {
  const BusKind* kind = nullptr;
  std::string prefix;
};

// The first standard bus whose needed signals are all among the ports, under one prefix.
[[nodiscard]] std::optional<FoundBus> find_bus(const Module& top);

}  // namespace bitexact
