// An instance of a module of tb/adapters, which stands between the harness's channels and the design.
#pragma once

#include <string>
#include <vector>

#include "tb/design/bits.hpp"

namespace bitexact {

struct AdapterPort {
  std::string name;
  Bits bits;            // Of the design, or of links.
  bool drives = false;  // It is an output of the adapter.
  bool inverted = false;
  std::string constant;  // Verilog, for an input without bits.
};

struct Adapter {
  std::string module;                   // Without "bitexact_".
  std::vector<std::string> parameters;  // Each as ".NAME(VALUE)".
  std::vector<AdapterPort> ports;       // All but clock, reset and enable.
  std::string title;                    // Of its traffic in a waveform. Empty if that needs no group of its own.
};

// A net outside the design, between a channel and an adapter or between two adapters. A Piece names it as it would a
// port: an input if the harness drives it, and else an output.
struct Link {
  std::string name;
  int bits = 0;
};

// A Verilog constant with the low bits of the value.
[[nodiscard]] inline std::string sized_literal(int bits, const Wide& value) {
  return fmt::format("{}'h{}", bits, floor_mod(value, power_of_two(bits)).str(16));
}

}  // namespace bitexact
