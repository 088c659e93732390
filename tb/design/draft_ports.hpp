// Guesses what a design's ports are for from their names, directions and widths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/design/bus_signals.hpp"

namespace bitexact {

// A port, or a member of a packed struct port.
struct GuessedPort {
  std::string name;
  bool is_input = false, is_signed = false, is_member = false;
  int lanes = 1, lane_bits = 0;    // More than one lane only if it is declared as an array,
  std::vector<std::string> parts;  // or stands for these numbered ports.

  // A key of the design file, such as "clock", "valid" or "bias", or "tie". Empty if there is no guess.
  std::string role;
  bool inverted = false;
  std::vector<std::string> stem;  // The words of its name that may name a channel.
  int channel = -1;               // An index into Guess::channels,
  int memory = -1;                // or into Guess::memories.
};

struct GuessedChannel {
  bool is_input = false;
  bool configuration = false;
  bool start_done = false;
  std::vector<std::string> stem;
};

struct GuessedMemory {
  std::string address, enable, write;  // The last two may be empty.
};

struct Guess {
  std::vector<GuessedPort> ports;
  std::vector<GuessedChannel> channels;
  std::vector<GuessedMemory> memories;
  std::optional<FoundBus> bus;  // Its signals are not among the ports.

  [[nodiscard]] const GuessedPort* find(std::string_view role) const;
};

// `rtl` is the text of the top module's file, which can show a reset's polarity where its name does not.
[[nodiscard]] Guess guess_ports(const Netlist& netlist, std::string_view rtl);

}  // namespace bitexact
