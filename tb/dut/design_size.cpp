#include "tb/dut/design_size.hpp"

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

}  // namespace bitexact
