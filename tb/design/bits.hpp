// Bits of the design's signals, as a design file names them: "data", "cfg[20:16]", "u_mac.sum_q", "req.valid",
// "{hi, lo}".
#pragma once

#include <string>
#include <vector>

#include "tb/design/netlist.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// Adjacent bits of one packed signal, or of one element of an unpacked array. Bit 0 is the least significant,
// whatever range was declared.
struct Piece {
  std::string signal;  // A port's name, or the path of an internal signal from below the top.
  std::string index;   // "[1][2]" for an element of an unpacked array.
  Direction direction = Direction::internal;
  int element_bits = 0, low = 0, width = 0;
};

// Pieces from the least significant up.
struct Bits {
  std::vector<Piece> pieces;

  [[nodiscard]] int width() const;
  [[nodiscard]] Bits slice(int low, int width) const;
  [[nodiscard]] Direction direction() const { return pieces.front().direction; }
  // Adds more significant bits.
  void append(const Bits& more);
};

// A whole signal of the top module. The elements of an unpacked array follow each other from the lowest index.
[[nodiscard]] Bits bits_of(const Netlist& netlist, const Signal& port);
// The bits that `expression` names. Errors point at `at`, and suggest the nearest port of the `wanted` direction.
[[nodiscard]] Bits select_bits(const Netlist& netlist, std::string_view expression, const Place& at, Direction wanted);

}  // namespace bitexact
