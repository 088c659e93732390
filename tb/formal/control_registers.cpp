#include "tb/formal/control_registers.hpp"

namespace bitexact::formal {
namespace {

// Whether `bit` can be the register's own value, passed on unchanged. Adds the selects that decide it.
bool holds(const Logic& logic, Bit bit, Bit own, Word& selects, std::map<Bit, bool>& seen) {
  if (bit == own) return true;
  const Logic::Node node = logic.node(bit);
  if (node.kind != Logic::Node::Kind::gate || bit < own || node.b == inverse(node.c)) return false;
  if (const auto known = seen.find(bit); known != seen.end()) return known->second;
  const Bit inverted = bit & 1;
  const auto through = [&](Bit data, Bit select) {
    const bool found = holds(logic, data ^ inverted, own, selects, seen);
    if (found) selects.push_back(select);
    return found;
  };
  const bool then = through(node.b, node.a);
  const bool otherwise = node.c == no ? through(node.a, node.b) : through(node.c, node.a);
  return seen[bit] = then || otherwise;
}

Word data_inputs(const Circuit& circuit) {
  Word bits;
  for (const Circuit::Port& port : circuit.inputs) port.append_data_to(bits);
  return bits;
}

}  // namespace

Word handshakes(const Circuit& circuit) {
  Word bits;
  for (const Circuit::Port& port : circuit.inputs) bits.push_back(port.ready);
  for (const Circuit::Port& port : circuit.outputs) bits.insert(bits.end(), {port.valid, port.ready});
  bits.push_back(circuit.diverges);
  return bits;
}

std::vector<bool> influenced_by(const Circuit& circuit, const Word& seeds) {
  const Logic& logic = circuit.logic;
  std::vector<bool> marked(logic.size());
  for (const Bit bit : seeds) marked[bit / 2] = true;
  const auto is_marked = [&](Bit bit) -> bool { return marked[bit / 2]; };
  for (bool changed = true; changed;) {
    changed = false;
    for (Bit bit = 2; bit / 2 < logic.size(); bit += 2) {
      const Logic::Node node = logic.node(bit);
      if (node.kind == Logic::Node::Kind::gate) {
        marked[bit / 2] = is_marked(bit) || is_marked(node.a) || is_marked(node.b) || is_marked(node.c);
      } else if (node.kind == Logic::Node::Kind::product) {
        marked[bit / 2] = node.b > 0 ? is_marked(bit - 2) : std::ranges::any_of(logic.operands(bit), is_marked);
      }
    }
    for (const Circuit::Register& one : circuit.registers) {
      if (!is_marked(one.next) || is_marked(one.now)) continue;
      marked[one.now / 2] = true;
      changed = true;
    }
  }
  return marked;
}

// A control register is one that a handshake depends on, or, of the logic that no data reaches, one that a reset sets
// or that decides whether a data register holds its value. All that those depend on are control registers too.
std::vector<std::size_t> control_registers(Environment& environment) {
  const Circuit& circuit = environment.circuit;
  const std::vector<bool> has_data = influenced_by(circuit, data_inputs(circuit));
  const Word& after_reset = environment.after_reset(0);
  Word selects, roots = handshakes(circuit);
  std::map<Bit, std::size_t> indices;
  for (std::size_t i = 0; i < circuit.registers.size(); ++i) {
    const Circuit::Register& one = circuit.registers[i];
    indices[one.now] = i;
    std::map<Bit, bool> seen;
    if (has_data[one.now / 2]) holds(circuit.logic, one.next, one.now, selects, seen);
    if (is_constant(after_reset[i])) selects.push_back(one.now);
  }
  std::ranges::copy_if(selects, std::back_inserter(roots), [&](Bit bit) { return !has_data[bit / 2]; });
  std::set<std::size_t> found;
  while (!roots.empty()) {
    for (const Bit variable : circuit.logic.support(std::exchange(roots, {}))) {
      const auto index = indices.find(variable);
      if (index != indices.end() && found.insert(index->second).second)
        roots.push_back(circuit.registers[index->second].next);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace bitexact::formal
