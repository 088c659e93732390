#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

using TypeKind = DataType::Kind;

void add_port(const Netlist& netlist, const DataType& declared, GuessedPort port, std::vector<GuessedPort>& ports) {
  if (declared.kind == TypeKind::packed_struct) {
    port.is_member = true;
    const std::string outer = port.name;
    for (const DataType::Member& member : declared.members) {
      port.name = outer + "." + member.name;
      add_port(netlist, netlist.types[member.type], port, ports);
    }
    return;
  }
  const DataType* type = &declared;
  for (; type->kind == TypeKind::packed_array || type->kind == TypeKind::unpacked_array;
       type = &netlist.types[type->element]) {
    port.lanes *= type->size();
    if (type->size() > 1) port.dimensions.push_back(type->size());
    port.is_signed |= type->is_signed;
  }
  port.lane_bits = type->bits;
  port.is_signed |= type->is_signed;
  port.stem = words_in(port.name);
  ports.push_back(std::move(port));
}

}  // namespace

const GuessedPort* Guess::find(Role role) const {
  const auto found = std::ranges::find(ports, role, &GuessedPort::role);
  return found == ports.end() ? nullptr : &*found;
}

GuessedPort* Guess::find(Role role) {
  const auto found = std::ranges::find(ports, role, &GuessedPort::role);
  return found == ports.end() ? nullptr : &*found;
}

bool Guess::claim(GuessedPort& port, Role role) {
  if (!has(role)) port.role = role;
  return port.role == role;
}

Guess guess_ports(const Netlist& netlist, const PortUses& uses) {
  Guess guess;
  for (const Signal& signal : netlist.top_module().signals) {
    if (signal.direction != Direction::input && signal.direction != Direction::output) continue;
    if (netlist.optional_inputs.contains(signal.name)) continue;
    const auto sliced = uses.slicings.find(signal.name);
    add_port(netlist, netlist.type_of(signal),
             {.name = signal.name,
              .is_input = signal.direction == Direction::input,
              .slicing = sliced != uses.slicings.end() ? sliced->second : Slicing{}},
             guess.ports);
  }
  find_buses(netlist, guess);
  find_groups(guess);
  guess_controls(guess, uses.text);
  // A clock, a reset or a handshake keeps its role even so: a design that ignores its ready is wrong.
  for (GuessedPort& port : guess.ports) {
    if (!port.has_role() && port.memory < 0 && uses.unread.contains(port.name)) port.role = Role::unread;
  }
  guess_fields(guess);
  guess_channels(guess);
  guess_shape(guess);
  for (GuessedPort& port : guess.ports) {
    if (port.role == Role::ignored) port.role = Role::unknown;
  }
  return guess;
}

}  // namespace bitexact
