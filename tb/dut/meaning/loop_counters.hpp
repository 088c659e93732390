// The values that the counters of `for` loops take, and so the indices that are made of them, during a walk of the
// tree.
#pragma once

#include <functional>

#include "golden/format.hpp"
#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

using Bounds = std::optional<Range>;

// The assignment that ends each round of a loop. Null if the node is no such loop.
[[nodiscard]] const SyntaxNode* step_of_loop(const SyntaxNode& loop);

class LoopCounters {
 public:
  explicit LoopCounters(const SyntaxTree& tree) : tree_(tree) {}

  // While a child that is a counting loop is visited, its counter is known. A loop that never runs is left out.
  void visit_children(const SyntaxNode& node, const std::function<void(const SyntaxNode&)>& visit);

  [[nodiscard]] bool is_known(const SyntaxNode* variable) const { return counters_.contains(variable); }
  // Of an expression of constants and known counters.
  [[nodiscard]] Bounds bounds_of(const SyntaxNode& node) const;

 private:
  [[nodiscard]] Bounds counter_of(const SyntaxNode& start, const SyntaxNode& loop);
  [[nodiscard]] Bounds counted(const SyntaxNode& loop, const SyntaxNode* variable, const Range& first,
                               const Wide& stride) const;
  [[nodiscard]] Bounds bounds_as(const SyntaxNode& node, bool is_signed) const;

  const SyntaxTree& tree_;
  std::map<const SyntaxNode*, Range> counters_;
};

}  // namespace bitexact
