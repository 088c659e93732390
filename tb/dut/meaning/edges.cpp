// Follows the top's inputs through wires and ports to the edges that they make.
#include "tb/dut/meaning/hazards.hpp"

namespace bitexact {
namespace {

using Variable = const SyntaxNode*;

struct Uses {
  bool rising = false, falling = false, level = false;
};

bool is_edge(const SyntaxNode& node) {
  return node.is("senitem") && (node.edge == "POS" || node.edge == "NEG") && !node.children.empty();
}

// The variable that an expression is, or is the inverse of. Null for any other expression.
Variable plain_or_inverted(const SyntaxNode& node) {
  if (node.is("not", "lognot")) return plain_or_inverted(node.children.at(0));
  return node.is("varref") ? node.target : nullptr;
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const SyntaxTree& tree) : tree_(tree) { visit(tree.root); }

  // Of the variable and of every copy of it.
  [[nodiscard]] Uses uses_of(Variable variable) {
    Uses all;
    std::set<Variable> seen{variable};
    for (std::vector<Variable> open{variable}; !open.empty();) {
      const Variable next = open.back();
      open.pop_back();
      const Uses own = uses_[next];
      all.rising |= own.rising;
      all.falling |= own.falling;
      all.level |= own.level || next->direction == "output" || named_from_afar_.contains(next->name);
      for (const Variable copy : copies_[next]) {
        if (seen.insert(copy).second) open.push_back(copy);
      }
    }
    return all;
  }

  // Of a block with several edges, the resets are those that its statements read.
  void mark_derived_resets(const SyntaxNode& block, Hazards& hazards) {
    const auto list = std::ranges::find(block.children, "sentree", &SyntaxNode::kind);
    if (list == block.children.end() || std::ranges::count_if(list->children, is_edge) < 2) return;
    for (const SyntaxNode& item : list->children) {
      if (!is_edge(item) || comes_from_the_top(plain_or_inverted(item.children[0]))) continue;
      const auto is_in_edge = [&](const SyntaxNode& read) {
        return read.is_reference() && item.contains([&](const SyntaxNode& node) { return node.name == read.name; });
      };
      if (std::any_of(list + 1, block.children.end(),
                      [&](const SyntaxNode& part) { return part.contains(is_in_edge); }))
        hazards.derived_resets.insert(tree_.spot_of(item));
    }
  }

 private:
  void visit(const SyntaxNode& node) {
    if (is_edge(node) && node.children[0].is("varref")) {
      Uses& uses = uses_[node.children[0].target];
      (node.edge == "POS" ? uses.rising : uses.falling) = true;
      return;
    }
    const bool is_wire = node.is("contassign") && node.is_assignment() && node.children[1].is("varref");
    const bool is_input = node.is("port") && node.direction == "input" && !node.children.empty();
    if (const Variable driven = is_wire ? node.children[1].target : is_input ? node.target : nullptr) {
      const SyntaxNode& value = node.children[0];
      drivers_[driven].insert(plain_or_inverted(value));
      if (!value.is("varref")) return visit(value);
      copies_[value.target].insert(driven);
      return;
    }
    if (node.is("varref")) uses_[node.target].level = true;
    if (node.is("varxref")) named_from_afar_.insert(node.name);
    for (const SyntaxNode& child : node.children) visit(child);
  }

  // In every instance, and through nothing but wires, ports and inverters.
  bool comes_from_the_top(Variable variable) {
    if (variable == nullptr) return false;
    if (const auto [known, is_new] = from_the_top_.try_emplace(variable, false); !is_new) return known->second;
    const std::set<Variable>& drivers = drivers_[variable];
    const bool found = drivers.empty()
                           ? variable->direction == "input"
                           : std::ranges::all_of(drivers, [&](Variable one) { return comes_from_the_top(one); });
    from_the_top_[variable] = found;
    return found;
  }

  const SyntaxTree& tree_;
  std::map<Variable, Uses> uses_;
  std::map<Variable, std::set<Variable>> copies_;
  std::map<Variable, std::set<Variable>> drivers_;  // Null stands for logic.
  std::map<Variable, bool> from_the_top_;
  std::set<std::string> named_from_afar_;  // In a hierarchical reference, or as a member of an interface.
};

}  // namespace

void find_edges(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards) {
  EdgeFinder finder(tree);
  for (const SyntaxNode& port : tree.modules().front()->children) {
    if (!port.is("var") || port.direction != "input" || tree.type_of(port).bits != 1) continue;
    const Uses uses = finder.uses_of(&port);
    if (!uses.level && !uses.falling) netlist.rising_edge_only.insert(port.name);
    if (!uses.level && !uses.rising) netlist.falling_edge_only.insert(port.name);
  }
  tree.root.for_each([&](const SyntaxNode& node) {
    if (node.is("always")) finder.mark_derived_resets(node, hazards);
  });
}

}  // namespace bitexact
