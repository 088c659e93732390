// What the RTL does with the ports of its top, where their names and types do not tell.
#pragma once

#include <map>
#include <set>
#include <string>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

struct PortUses {
  std::string text;                      // Of the top module's file.
  std::set<std::string> unread;          // Inputs.
  std::map<std::string, int> lane_bits;  // Of plain vectors that are cut into equal parts.
};

[[nodiscard]] PortUses port_uses(const SyntaxTree& tree, const Netlist& netlist, std::string text);

}  // namespace bitexact
