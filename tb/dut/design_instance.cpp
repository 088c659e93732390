#include "tb/dut/design_instance.hpp"

#include "tb/design/vhdl.hpp"
#include "tb/dut/probe.hpp"

namespace bitexact {
namespace {

std::string escaped(const std::string& name) {
  return is_identifier(name) && !is_verilog_keyword(name) ? name : "\\" + name + " ";
}

std::string net_declaration(const Netlist& netlist, const Signal& port, const std::string& net_type,
                            const std::string& net) {
  const DataType* type = &netlist.type_of(port);
  std::string dimensions;
  for (; type->kind == DataType::Kind::unpacked_array; type = &netlist.types[type->element])
    dimensions += fmt::format("[{}:{}]", type->left, type->right);
  // Unpacked arrays connect only if their elements agree in having two states or four.
  const std::string variable = type->two_state && !dimensions.empty() ? "bit" : net_type;
  return fmt::format("  {} {}[{}:0] {}{};\n", port.direction == Direction::inout ? "wire" : variable,
                     type->is_signed ? "signed " : "", type->bits - 1, net, dimensions);
}

}  // namespace

DesignInstance::DesignInstance(const Design& design, const InstanceStyle& style) {
  std::vector<std::string> parameters;
  for (const ParameterValue& parameter : design.sources.parameters)
    parameters.push_back(fmt::format(".{}({})", parameter.name, parameter.literal));
  std::vector<std::string> connections;
  std::map<std::string, std::string> connected;
  const std::optional<Control>& clock = design.binding.clock;
  for (const Signal& port : design.netlist.top_module().signals) {
    const DataType& type = design.netlist.type_of(port);
    if (port.direction == Direction::internal || type.kind == DataType::Kind::unsupported) continue;
    std::string net = style.net_name(port, nets.size());
    nets[port.name] = net;
    declarations += net_declaration(design.netlist, port, style.net_type, net);
    if (!style.clock.empty() && clock && clock->bit.signal == port.name) {
      if (type.bits != 1) {
        design.document.at("rtl").at("clock").refuse("the clock must be a port of its own",
                                                     "split it off in a small SystemVerilog wrapper");
      }
      net = (clock->inverted ? "!" : "") + style.clock;
    }
    connected[port.name] = net;
    if (!is_interface_member(design.netlist, port))
      connections.push_back(fmt::format(".{}({})", escaped(port.name), net));
  }
  const Surroundings around = surroundings_of(design.netlist, connected);
  connections.insert(connections.end(), around.connections.begin(), around.connections.end());
  text = around.text + fmt::format("  {} {}{} (\n    {}\n  );\n", design.netlist.top,
                                   parameters.empty() ? "" : "#(" + join(parameters) + ") ", style.name,
                                   join(connections, ",\n    "));
}

}  // namespace bitexact
