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

// The values of an index: the least, plus for each counter any multiple of its stride below its rounds.
struct Sweep {
  struct Step {
    const SyntaxNode* counter = nullptr;
    std::int64_t rounds = 1, stride = 0;
  };
  std::int64_t least = 0;
  std::vector<Step> steps;
};

class LoopCounters {
 public:
  explicit LoopCounters(const SyntaxTree& tree) : tree_(tree) {}

  // While a child that is a counting loop is visited, its counter is known. A loop that never runs is left out.
  void visit_children(const SyntaxNode& node, const std::function<void(const SyntaxNode&)>& visit);

  [[nodiscard]] bool is_known(const SyntaxNode* variable) const { return counters_.contains(variable); }
  // Of an expression of constants and known counters.
  [[nodiscard]] Bounds bounds_of(const SyntaxNode& node) const;
  // Of an index that is linear in counters whose rounds do not vary.
  [[nodiscard]] std::optional<Sweep> sweep_of(const SyntaxNode& index) const;

 private:
  struct Counter {
    Range values;
    Wide rounds = 0;  // 0 where that varies.
  };

  [[nodiscard]] std::optional<Counter> counter_of(const SyntaxNode& start, const SyntaxNode& loop);
  [[nodiscard]] std::optional<Counter> counted(const SyntaxNode& loop, const SyntaxNode* variable, const Range& first,
                                               const Wide& stride) const;
  [[nodiscard]] Bounds bounds_as(const SyntaxNode& node, bool is_signed) const;

  const SyntaxTree& tree_;
  std::map<const SyntaxNode*, Counter> counters_;
};

}  // namespace bitexact
