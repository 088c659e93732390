// What the RTL does with the ports of its top, where their names and types do not tell.
#pragma once

#include <map>
#include <set>
#include <string>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

// The equal parts that a plain vector is cut into.
struct Slicing {
  int bits = 0;           // 0 if it is not cut.
  bool is_array = false;  // It is copied whole into an array of those.
};

struct PortUses {
  std::string text;              // Of the top module's file.
  std::set<std::string> unread;  // Inputs.
  std::map<std::string, Slicing> slicings;
};

[[nodiscard]] PortUses port_uses(const SyntaxTree& tree, const Netlist& netlist, std::string text);

}  // namespace bitexact
