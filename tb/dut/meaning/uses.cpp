#include "tb/dut/meaning/uses.hpp"

namespace bitexact {

Use first_use(const SyntaxNode& node, const SyntaxNode* variable) {
  if (node.target == variable) return Use::read;
  if (node.is("sentree")) return Use::none;
  if (node.is_assignment() && first_use(node.children[0], variable) == Use::none) {
    for (const SyntaxNode* part : parts_of(node.children[1])) {
      if (base_of(*part).target == variable) return Use::write;
    }
  }
  for (const SyntaxNode& child : node.children) {
    if (const Use use = first_use(child, variable); use != Use::none) return use;
  }
  return Use::none;
}

bool is_used_outside(const SyntaxNode& node, const SyntaxNode* variable, const std::set<const SyntaxNode*>& blocks) {
  if (blocks.contains(&node) || node.is("initial", "initialstatic", "final", "display")) return false;
  return node.target == variable || std::ranges::any_of(node.children, [&](const SyntaxNode& child) {
           return is_used_outside(child, variable, blocks);
         });
}

std::vector<const SyntaxNode*> outputs_of(const SyntaxNode& call, const SyntaxNode& task) {
  std::vector<const SyntaxNode*> outputs;
  std::size_t position = 0;
  for (const SyntaxNode& port : task.children) {
    if (!port.is("var") || port.direction.empty()) continue;
    std::size_t place = 0;
    for (const SyntaxNode& argument : call.children) {
      if (!argument.is("arg")) continue;
      const bool is_its = argument.name.empty() ? place == position : argument.name == port.name;
      if (is_its && port.direction == "output" && !argument.children.empty()) outputs.push_back(&argument.children[0]);
      ++place;
    }
    ++position;
  }
  return outputs;
}

}  // namespace bitexact
