// Guesses what a design's ports are for from their names, directions and widths, and from how the RTL uses them.
#pragma once

#include <algorithm>

#include "tb/design/bus_signals.hpp"
#include "tb/draft/names.hpp"
#include "tb/draft/port_uses.hpp"
#include "tb/draft/role.hpp"

namespace bitexact {

// A port, or a member of a packed struct port.
struct GuessedPort {
  std::string name;
  bool is_input = false, is_signed = false, is_member = false;
  int lanes = 1, lane_bits = 0;
  std::vector<int> dimensions;     // If it is declared as an array, outermost first,
  std::vector<std::string> parts;  // or stands for these numbered ports.
  Slicing slicing;

  Role role = Role::unknown;
  bool inverted = false;
  NameWords stem;    // The words of its name that may name a channel.
  int channel = -1;  // An index into Guess::channels,
  int memory = -1;   // or into Guess::memories.

  [[nodiscard]] int bits() const { return lanes * lane_bits; }
  [[nodiscard]] bool has_role() const { return role != Role::unknown; }
  [[nodiscard]] bool is_one_of(std::initializer_list<Role> roles) const { return std::ranges::count(roles, role) > 0; }
  // An operand or a result.
  [[nodiscard]] bool is_data() const { return is_one_of({Role::x, Role::w, Role::acc, Role::raw, Role::out}); }
};

struct GuessedChannel {
  enum class Kind { stream, configuration, start, clear, done };

  bool is_input = false;
  Kind kind = Kind::stream;
  NameWords stem;
  int after = -1;  // The channel that goes first.
};

struct GuessedMemory {
  std::string address, enable, write;  // The last two may be empty.
};

// The signals of a `command` bus. Either ready may be empty.
struct CommandBus {
  std::string valid, ready, address, data;
  std::string reply_valid, reply_ready, reply_data;
};

// A case is a tile of `rows` x `cols` sums, of which a beat brings `terms` terms.
struct GuessedShape {
  int rows = 1, cols = 1, terms = 1;
  bool is_one_beat = false;
};

struct Guess {
  std::vector<GuessedPort> ports;  // But for the signals of a bus.
  std::vector<GuessedChannel> channels;
  std::vector<GuessedMemory> memories;
  std::optional<FoundBus> bus;
  std::optional<CommandBus> command_bus;
  std::vector<std::string> other_bus;  // The signals of one that is of no known kind.
  std::string bus_master;              // An address output, with which the design fetches its own data.
  std::optional<GuessedShape> shape;

  [[nodiscard]] const GuessedPort* find(Role role) const;
  [[nodiscard]] GuessedPort* find(Role role);
  [[nodiscard]] bool has(Role role) const { return find(role) != nullptr; }
  // Only the first port to ask for a role gets it.
  bool claim(GuessedPort& port, Role role);
  [[nodiscard]] bool has_bus() const { return bus || command_bus || !other_bus.empty(); }
};

[[nodiscard]] Guess guess_ports(const Netlist& netlist, const PortUses& uses);

// The steps of that, in order. Each is in a file of its own.
void find_buses(const Netlist& netlist, Guess& guess);
void find_groups(Guess& guess);
void guess_controls(Guess& guess, std::string_view rtl);
void guess_fields(Guess& guess);
void guess_channels(Guess& guess);
void guess_shape(Guess& guess);

}  // namespace bitexact
