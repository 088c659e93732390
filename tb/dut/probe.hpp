// Verilator takes one top module, with no interface among its ports. A design that needs more is elaborated inside a
// probe: a generated module that has the interfaces and the further tops beside it.
#pragma once

#include "tb/design/sources.hpp"
#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

inline constexpr const char* probe_module = "bitexact_probe";

// Empty if the design needs none.
[[nodiscard]] std::string probe_text(const Sources& sources);
// Whether it has the design's parameters too, because the size of an array of interfaces depends on them.
[[nodiscard]] bool has_parameters(const std::string& probe);
// Makes the design the top of a netlist that was elaborated with that text, and its interfaces' members its ports.
void look_through_probe(const Sources& sources, const SyntaxTree& tree, const std::string& text, Netlist& netlist);

// What stands beside the design's instance in a generated module.
struct Surroundings {
  std::string text;
  std::vector<std::string> connections;  // For the instance.
};

// `nets` has an expression for each port of the netlist's top.
[[nodiscard]] Surroundings surroundings_of(const Netlist& netlist, const std::map<std::string, std::string>& nets);
[[nodiscard]] bool is_interface_member(const Netlist& netlist, const Signal& port);

}  // namespace bitexact
