#include "tb/dut/probe.hpp"

#include "tb/dut/meaning/source_text.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

using Names = std::set<std::string>;

constexpr std::string_view interface_mark = "  // interface ";

struct Header {
  int name = -1, ports = -1;  // The top's name, and the opening bracket of its list of ports.
};

Header header_of(const SourceText& text, const std::string& top) {
  for (int name = 0; name < text.size(); ++name) {
    if (!text[name].is(top) || !text[name - 1].is("module", "automatic", "static")) continue;
    int at = name;
    for (bool imports = false; ++at < text.size() && (imports || !text[at].is(";"));) {
      imports = text[at].is("import") || (imports && !text[at].is(";"));
      if (text[at].is("(") && !text[at - 1].is("#")) return {.name = name, .ports = at};
      at = text.partner(at);
    }
    break;
  }
  return {};
}

// The ports of the top that are interfaces.
struct Probed {
  std::map<std::string, std::string> types, ranges;  // By port. Only an array has a range.
  std::string parameters;                            // The top's imports and parameters, if a range needs them.
};

Probed interface_ports(const Sources& sources) {
  const auto declares_one = [](const fs::path& file) {
    return read_file(file, 4096 * mebibyte).find("endinterface") != std::string::npos;
  };
  if (sources.top.empty() || std::ranges::none_of(sources.files, declares_one)) return {};
  const SourceText text(sources, {}, false);
  Names interfaces;
  for (int at = 0; at < text.size(); ++at) {
    if (text[at].is("interface") && !text[at - 1].is("(", ","))
      interfaces.emplace(text[at + (text[at + 1].is("automatic", "static") ? 2 : 1)].text);
  }
  Probed probed;
  const auto [top, open] = header_of(text, sources.top);
  std::string type;
  for (int first = open + 1, end = first; open >= 0 && first < text.partner(open); first = ++end) {
    while (end < text.partner(open) && !text[end].is(",")) end = text.partner(end) + 1;
    int name = end - 1;
    while (text[name].is("]")) name = text.partner(name) - 1;
    // A name alone is of the kind of the port before it.
    if (name > first) type = text[first].text;
    if (type != "interface" && !interfaces.contains(type)) continue;
    if (type == "interface" || (name + 1 < end && text.partner(name + 1) < end - 1)) {
      const auto [file, line, column] = text.spot_of(first);
      throw InputError({file, line},
                       "a port that is a generic interface, or an array of arrays of them, cannot be bound",
                       "give it a named interface, or one range, in a small SystemVerilog wrapper");
    }
    const std::string port(text[name].text);
    probed.types[port] = type;
    if (name + 1 < end) probed.ranges[port] = text.between(name + 1, end - 1);
    for (int at = name + 1; at < end && open > top + 1; ++at) {
      if (text[at].kind == Token::Kind::name) probed.parameters = " " + text.between(top + 1, open - 1) + " ()";
    }
  }
  return probed;
}

std::string assignments(const std::vector<ParameterValue>& parameters) {
  std::vector<std::string> parts;
  for (const ParameterValue& parameter : parameters)
    parts.push_back(fmt::format(".{}({})", parameter.name, parameter.literal));
  return parts.empty() ? "" : "#(" + join(parts) + ") ";
}

std::string declaration_of(const Sources& sources, const std::string& port, const std::string& type) {
  const auto given = sources.interfaces.find(port);
  return type + " " + (given == sources.interfaces.end() ? "" : assignments(given->second));
}

// Calls visit() for each variable that the node itself drives.
template <class Visit>
void for_each_target(const SyntaxNode& node, const Visit& visit) {
  const bool is_output = node.is("port") && node.direction == "output" && !node.children.empty();
  if (!node.is_assignment() && !is_output) return;
  for (const SyntaxNode* part : parts_of(node.children[is_output ? 0 : 1])) visit(base_of(*part));
}

struct PortUses {
  Names named, driven;
};

// Of the members of the interface that is `port` in that module, there and below.
void find_uses(const SyntaxNode& module, const std::string& port, PortUses& uses) {
  const auto is_member = [&](const SyntaxNode& node) {
    return node.is("varxref") &&
           (node.detail == port || node.detail.starts_with(port + ".") || node.detail.starts_with(port + "__BRA__"));
  };
  module.for_each([&](const SyntaxNode& node) {
    if (is_member(node)) uses.named.insert(node.name);
    for_each_target(node, [&](const SyntaxNode& target) {
      if (is_member(target)) uses.driven.insert(target.name);
    });
    if (!node.is("instance") || node.target == nullptr) return;
    for (const SyntaxNode& pin : node.children) {
      if (pin.is("port") && !pin.children.empty() && base_of(pin.children.front()).name == port)
        find_uses(*node.target, pin.target != nullptr ? pin.target->name : pin.name, uses);
    }
  });
}

const SyntaxNode& instance_in_probe(const SyntaxTree& tree, const std::string& name) {
  return *std::ranges::find_if(tree.modules().front()->children,
                               [&](const SyntaxNode& node) { return node.is("instance") && node.name == name; });
}

const SyntaxNode& module_of(const SyntaxTree& tree, const std::string& instance) {
  return *instance_in_probe(tree, instance).target;
}

// Such as "[0]" and "[1]". One interface has one element, which is empty.
std::vector<std::string> elements_of(const SyntaxTree& tree, InterfacePort& port) {
  const auto range = range_in(instance_in_probe(tree, port.name));
  if (!range) return {""};
  const auto [left, right] = *range;
  port.range = fmt::format("[{}:{}]", left, right);
  std::vector<std::string> elements;
  for (int i = std::min(left, right); i <= std::max(left, right); ++i) elements.push_back(fmt::format("[{}]", i));
  return elements;
}

// A member that nothing in the design or the interface drives is an input. An input port of the interface itself, such
// as its clock, shares the net of the design's port of that name, or else that of an earlier interface's.
// The elements of an array have such ports in common, and a member has one direction in all of them.
void add_members(const SyntaxTree& tree, const std::string& top, InterfacePort& port, Netlist& netlist) {
  const SyntaxNode& interface = module_of(tree, port.name);
  PortUses uses;
  find_uses(module_of(tree, top), port.name, uses);
  interface.for_each([&](const SyntaxNode& node) {
    for_each_target(node, [&](const SyntaxNode& target) { uses.driven.insert(target.name); });
  });
  std::vector<Signal>& signals = netlist.modules.at(top).signals;
  std::erase_if(signals, [&](const Signal& signal) { return signal.name == port.name; });
  const auto add = [&](const Signal& member, const std::string& element) {
    InterfacePort::Member joined{.name = member.name,
                                 .signal = port.name + element + "." + member.name,
                                 .element = element,
                                 .is_port = member.direction == Direction::input};
    const auto shared = std::ranges::find_if(signals, [&](const Signal& signal) {
      return joined.is_port && signal.direction == Direction::input &&
             (signal.name == member.name || signal.name.ends_with("." + member.name));
    });
    if (shared != signals.end()) {
      joined.signal = shared->name;
    } else {
      const Direction direction = uses.driven.contains(member.name) ? Direction::output : Direction::input;
      signals.push_back({.name = joined.signal, .direction = direction, .type = member.type, .place = member.place});
      if (!uses.named.contains(member.name)) netlist.optional_inputs.insert(joined.signal);
    }
    if (uses.named.contains(member.name)) netlist.optional_inputs.erase(joined.signal);
    port.members.push_back(std::move(joined));
  };
  const std::vector<std::string> elements = elements_of(tree, port);
  for (const Signal& member : netlist.modules.at(interface.name).signals) {
    if (netlist.type_of(member).kind == DataType::Kind::unsupported || !is_identifier(member.name)) continue;
    for (const std::string& element : member.direction == Direction::input ? std::vector<std::string>{""} : elements)
      add(member, element);
  }
}

}  // namespace

std::string probe_text(const Sources& sources) {
  Probed probed = interface_ports(sources);
  const std::map<std::string, std::string>& ports = probed.types;
  for (const auto& [port, parameters] : sources.interfaces) {
    if (ports.contains(port) || parameters.empty()) continue;
    throw InputError(parameters.front().place, fmt::format("module '{}' has no interface port '{}'", sources.top, port),
                     "name the port, not its interface, and have the interface's file among `sources`");
  }
  if (sources.top.empty() || (ports.empty() && sources.extra_tops.empty())) return {};
  std::string text = fmt::format("// verilator lint_off PINMISSING\nmodule {}{};\n", probe_module, probed.parameters);
  std::vector<std::string> connections;
  for (const auto& [port, type] : ports) {
    text += fmt::format("{}{} {}\n  {}{}{} ();\n", interface_mark, port, type, declaration_of(sources, port, type),
                        port, probed.ranges[port]);
    connections.push_back(fmt::format(".{0}({0})", port));
  }
  for (const std::string& top : sources.extra_tops) text += fmt::format("  {0} {0} ();\n", top);
  return text + fmt::format("  {0} {1}{0} ({2});\nendmodule\n", sources.top, assignments(sources.parameters),
                            join(connections));
}

bool has_parameters(const std::string& probe) {
  return probe.find(fmt::format("module {} ", probe_module)) != std::string::npos;
}

void look_through_probe(const Sources& sources, const SyntaxTree& tree, const std::string& text, Netlist& netlist) {
  // Verilator renames a module whose parameters are set.
  netlist.modules[sources.top] = Module(netlist.modules.at(module_of(tree, sources.top).name));
  netlist.modules.erase(probe_module);
  netlist.top = sources.top;
  netlist.extra_tops = sources.extra_tops;
  for (const std::string& line : split(text, "\n")) {
    if (!line.starts_with(interface_mark)) continue;
    const std::vector<std::string> words = split(line.substr(interface_mark.size()));
    InterfacePort port{.name = words.at(0), .declaration = declaration_of(sources, words.at(0), words.at(1))};
    add_members(tree, sources.top, port, netlist);
    netlist.interfaces.push_back(std::move(port));
  }
}

Surroundings surroundings_of(const Netlist& netlist, const std::map<std::string, std::string>& nets) {
  Surroundings around;
  for (const std::string& top : netlist.extra_tops) around.text += fmt::format("  {0} {0} ();\n", top);
  for (const InterfacePort& port : netlist.interfaces) {
    const std::string instance = "bx_" + port.name + "_interface";
    std::vector<std::string> pins;
    std::string wiring;
    for (const InterfacePort::Member& member : port.members) {
      const std::string& net = nets.at(member.signal);
      const std::string inside = instance + member.element + "." + member.name;
      const bool is_input =
          std::ranges::find(netlist.top_module().signals, member.signal, &Signal::name)->direction == Direction::input;
      if (member.is_port) {
        pins.push_back(fmt::format(".{}({})", member.name, net));
      } else {
        wiring += fmt::format("  assign {} = {};\n", is_input ? inside : net, is_input ? net : inside);
      }
    }
    around.text += fmt::format("  {}{}{} ({});\n{}", port.declaration, instance, port.range, join(pins), wiring);
    around.connections.push_back(fmt::format(".{}({})", port.name, instance));
  }
  return around;
}

bool is_interface_member(const Netlist& netlist, const Signal& port) {
  return std::ranges::any_of(netlist.interfaces, [&](const InterfacePort& one) {
    return port.name.starts_with(one.name + ".") || port.name.starts_with(one.name + "[");
  });
}

}  // namespace bitexact
