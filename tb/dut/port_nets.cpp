#include "tb/dut/port_nets.hpp"

#include "tb/design/vhdl.hpp"
#include "tb/dut/probe.hpp"

namespace bitexact {
namespace {

std::string escaped(const std::string& name) {
  return is_identifier(name) && !is_verilog_keyword(name) ? name : "\\" + name + " ";
}

}  // namespace

std::string adapter_name(const Binding& binding, std::size_t index) {
  return fmt::format("{}{}_{}", adapter_prefix, index + 1, binding.adapters[index].module);
}

std::string adapter_modules(const Binding& binding, std::string_view fault) {
  if (binding.adapters.empty()) return {};
  constexpr std::string_view modules =
#include "adapters.inc"
      ;
  return fmt::format("`define BITEXACT_FAULT(message) begin {} end\n\n{}", fault, modules);
}

PortNets::PortNets(const Design& design, Style style) : design_(design), style_(std::move(style)) {
  std::vector<std::string> parameters;
  for (const ParameterValue& parameter : design.sources.parameters)
    parameters.push_back(fmt::format(".{}({})", parameter.name, parameter.literal));
  std::vector<std::string> connections;
  std::map<std::string, std::string> port_nets;
  const std::optional<Control>& clock = design.binding.clock;
  for (const Signal& port : design.netlist.top_module().signals) {
    const DataType& type = design.netlist.type_of(port);
    if (port.direction == Direction::internal || type.kind == DataType::Kind::unsupported) continue;
    std::string net = declare(port);
    if (clock && clock->bit.signal == port.name) {
      if (type.bits != 1) {
        design.document.at("rtl").at("clock").refuse("the clock must be a port of its own",
                                                     "split it off in a small SystemVerilog wrapper");
      }
      net = (clock->inverted ? "!" : "") + style_.clock;
    }
    port_nets[port.name] = net;
    if (!is_interface_member(design.netlist, port))
      connections.push_back(fmt::format(".{}({})", escaped(port.name), net));
  }
  const Surroundings around = surroundings_of(design.netlist, port_nets);
  connections.insert(connections.end(), around.connections.begin(), around.connections.end());
  instance_ =
      around.text + fmt::format("  {0} {1}{0} (\n    {2}\n  );\n", design.netlist.top,
                                parameters.empty() ? "" : "#(" + join(parameters) + ") ", join(connections, ",\n    "));
  for (const Link& link : design.binding.links) {
    const std::string& net = nets_[link.name] = fmt::format("{}link{}", style_.prefix, nets_.size());
    declarations_ += fmt::format("  {} [{}:0] {};\n", style_.net_type, link.bits - 1, net);
  }
  for (std::size_t i = 0; i < design.binding.adapters.size(); ++i) add_adapter(i);
}

void PortNets::add_adapter(std::size_t index) {
  const Adapter& adapter = design_.binding.adapters[index];
  const std::string name = adapter_name(design_.binding, index);
  std::vector<std::string> connections{
      fmt::format(".clock({}), .reset({}), .enable({})", style_.clock, style_.reset, style_.enable)};
  for (const AdapterPort& port : adapter.ports) {
    const std::string sign = port.inverted ? "~" : "";
    std::string net = port.constant;
    if (port.drives) {
      net = fmt::format("{}_{}", name, port.name);
      instance_ += fmt::format("  wire [{}:0] {};\n  assign {} = {}{};\n", port.bits.width() - 1, net,
                               expression(port.bits), sign, net);
    } else if (net.empty()) {
      net = sign + expression(port.bits);
    }
    connections.push_back(fmt::format(".{}({})", port.name, net));
  }
  instance_ += fmt::format("  bitexact_{} #(\n    {}\n  ) {} (\n    {}\n  );\n", adapter.module,
                           join(adapter.parameters, ",\n    "), name, join(connections, ",\n    "));
}

std::string PortNets::declare(const Signal& port) {
  const DataType* type = &design_.netlist.type_of(port);
  std::string dimensions;
  for (; type->kind == DataType::Kind::unpacked_array; type = &design_.netlist.types[type->element])
    dimensions += fmt::format("[{}:{}]", type->left, type->right);
  const std::string suffix = is_identifier(port.name) ? "_" + port.name : std::to_string(nets_.size());
  const std::string& net = nets_[port.name] = style_.prefix + "port" + suffix;
  // Unpacked arrays connect only if their elements agree in having two states or four.
  const std::string variable = type->two_state && !dimensions.empty() ? "bit" : style_.net_type;
  declarations_ += fmt::format("  {} {}[{}:0] {}{};\n", port.direction == Direction::inout ? "wire" : variable,
                               type->is_signed ? "signed " : "", type->bits - 1, net, dimensions);
  return net;
}

std::string PortNets::expression(const Piece& piece) {
  std::string element = piece.signal + piece.index;
  if (piece.direction != Direction::internal) {
    element = nets_.at(piece.signal) + piece.index;
  } else {
    const auto [tap, is_new] = taps_.try_emplace(element, fmt::format("{}tap{}", style_.prefix, taps_.size()));
    if (is_new) {
      declarations_ +=
          fmt::format("  wire [{}:0] {} = {}.{};\n", piece.element_bits - 1, tap->second, design_.netlist.top, element);
    }
    element = tap->second;
  }
  return piece.width == piece.element_bits ? element : fmt::format("{}[{}+:{}]", element, piece.low, piece.width);
}

std::string PortNets::expression(const Bits& bits) {
  std::vector<std::string> parts;
  for (const Piece& piece : bits.pieces) parts.insert(parts.begin(), expression(piece));
  return parts.size() == 1 ? parts.front() : "{" + join(parts) + "}";
}

std::string PortNets::expression(const std::optional<Control>& signal) {
  return !signal ? "1'b1" : (signal->inverted ? "!" : "") + expression(signal->bit);
}

}  // namespace bitexact
