// Where a hierarchical name leads. The tree has each module once, and a name leads from one instance of it to another.
#pragma once

#include <functional>
#include <set>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact::meaning {

// A module, an interface or a generate block, at one place in the elaborated design.
struct Scope {
  const SyntaxNode* node = nullptr;
  const SyntaxNode* instance = nullptr;  // Null for the top and for a generate block.
  const Scope* parent = nullptr;
};

// Scopes are made as they are asked for, so a design that uses no hierarchical name pays for none.
class Hierarchy {
 public:
  explicit Hierarchy(const SyntaxTree& tree) : tree_(tree) {}

  // Visits every scope whose node is among these.
  void for_each_scope_of(const std::set<const SyntaxNode*>& nodes, const std::function<void(const Scope&)>& visit);
  // The scope that a path such as `rows[2].u_cell` names, also through interface ports. Null if that is not known.
  [[nodiscard]] const Scope* find(const Scope& from, const std::string& path);

  // What a module or a block itself declares under that name, as one of those kinds of node. Null if there is none.
  template <class... Kinds>
  [[nodiscard]] const SyntaxNode* declared(const SyntaxNode& scope, const std::string& name, const Kinds&... kinds) {
    const auto [first, last] = names_in(scope).equal_range(name);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second->is(kinds...); });
    return found == last ? nullptr : found->second;
  }

 private:
  using Names = std::multimap<std::string, const SyntaxNode*>;

  [[nodiscard]] const Names& names_in(const SyntaxNode& scope);
  // `child` is a generate block or an instance, and `index` picks from an array of instances.
  [[nodiscard]] const Scope* enter(const Scope& parent, const SyntaxNode& child, int index);
  [[nodiscard]] const Scope* below(const Scope& scope, const std::string& name);
  [[nodiscard]] const Scope* connected_interface(const Scope& outside, const SyntaxNode& connection);

  const SyntaxTree& tree_;
  Scope top_;
  std::map<std::tuple<const Scope*, const SyntaxNode*, int>, Scope> scopes_;
  std::map<const SyntaxNode*, Names> names_;
};

}  // namespace bitexact::meaning
