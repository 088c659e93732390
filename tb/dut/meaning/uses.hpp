// Which processes, functions and tasks name each variable, and whether each sets it before it reads it.
#pragma once

#include <set>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact::meaning {

// A block is a process or a routine. Initial and final blocks, and messages, are left out.
class BlockUses {
 public:
  explicit BlockUses(const SyntaxTree& tree) { visit(tree.root, tree.root); }

  // On every path that leads to a read.
  [[nodiscard]] bool sets_first(const SyntaxNode& block, const SyntaxNode* variable) const;
  // Whether anything but those processes, and the routines that only they call, can see the variable's value.
  [[nodiscard]] bool is_seen_outside(const SyntaxNode* variable, std::set<const SyntaxNode*> processes) const;
  [[nodiscard]] bool is_named_from_afar(const std::string& name) const { return far_names_.contains(name); }

 private:
  // Each outranks those before it. A read counts only on a path that has not set the variable.
  enum class Use { waits, writes, reads };

  void visit(const SyntaxNode& node, const SyntaxNode& outer_block, Use use = Use::reads);
  void visit_choice(const SyntaxNode& choice, const SyntaxNode& block);
  void note_first_round(const SyntaxNode& statement, const SyntaxNode& block);
  void note(const SyntaxNode& block, const SyntaxNode* variable, Use use);
  [[nodiscard]] bool runs_outside(const SyntaxNode* block, std::set<const SyntaxNode*>& inside) const;

  std::map<const SyntaxNode*, std::map<const SyntaxNode*, Use>> uses_;  // By variable, and then by block.
  std::map<std::string, std::set<const SyntaxNode*>> callers_;          // By the routine's name.
  std::set<std::string> far_names_;
  std::set<const SyntaxNode*> set_;           // What the path that is being read has set.
  std::vector<const SyntaxNode*> set_order_;  // The same, the latest last.
  int loop_depth_ = 0;
};

// The statements of each branch of an `if`, which always has two, or the items of a `case`.
[[nodiscard]] std::vector<std::vector<const SyntaxNode*>> branches_of(const SyntaxNode& choice);
// Whether some branch of the statement assigns no part of the variable.
[[nodiscard]] bool may_leave_alone(const SyntaxNode& node, const SyntaxNode* variable);
// Whether the statement sets all of the variable on every path through it.
[[nodiscard]] bool surely_sets(const SyntaxNode& node, const SyntaxNode* variable);

}  // namespace bitexact::meaning
