#include "tb/dut/design_size.hpp"

#include <algorithm>

namespace bitexact {
namespace {

// Of a module and of all the instances below it.
std::uint64_t signals_under(const Netlist& netlist, const std::string& name,
                            std::map<std::string, std::uint64_t>& known) {
  const auto module = netlist.modules.find(name);
  if (module == netlist.modules.end() || known.contains(name)) return known[name];
  known[name] = 0;
  std::uint64_t count = module->second.signals.size();
  for (const auto& [instance, inner] : module->second.instances) count += signals_under(netlist, inner, known);
  return known[name] = count;
}

}  // namespace

std::uint64_t cells_in(const Netlist& netlist) {
  constexpr std::uint64_t signals_per_cell = 16;
  std::map<std::string, std::uint64_t> known;
  return signals_under(netlist, netlist.top, known) / signals_per_cell;
}

bool has_unexpanded_vector(const Netlist& netlist) {
  const auto is_unexpanded = [&](const Signal& signal) {
    const DataType& type = netlist.type_of(signal);
    return type.kind != DataType::Kind::unpacked_array && type.bits > widest_expanded_bits;
  };
  return std::ranges::any_of(
      netlist.modules, [&](const auto& module) { return std::ranges::any_of(module.second.signals, is_unexpanded); });
}

}  // namespace bitexact
