#include "tb/dut/port_nets.hpp"

#include "tb/dut/design_instance.hpp"

namespace bitexact {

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
  const auto net_name = [&](const Signal& port, std::size_t number) {
    return style_.prefix + "port" + (is_identifier(port.name) ? "_" + port.name : std::to_string(number));
  };
  DesignInstance instance(
      design, {.name = design.netlist.top, .net_type = style_.net_type, .net_name = net_name, .clock = style_.clock});
  nets_ = std::move(instance.nets);
  declarations_ = std::move(instance.declarations);
  instance_ = std::move(instance.text);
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
