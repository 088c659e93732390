// What the nodes under a condition can be while its variables stay within a box: the bounds of branch and bound.
#pragma once

#include "tb/formula/lane.hpp"

namespace bitexact {

// A span for each variable of a Cut.
using Box = std::vector<Span>;

// The part of a formula between a condition and its variables: the inputs, the reductions and the given factors.
class Cut {
 public:
  static constexpr std::size_t most_variables = 16;  // With more, it must not be used.

  Cut(Lane& lane, NodeId condition, std::vector<NodeId> factors);

  // A reduction of one term is that term.
  [[nodiscard]] bool passes_on(const Node& node) const;
  // It takes any value of its span, whatever the other variables are.
  [[nodiscard]] bool is_free(NodeId id) const;
  [[nodiscard]] bool is_variable(NodeId id) const;
  // Its place in `variables`.
  [[nodiscard]] std::size_t variable_at(NodeId id) const;

  const Formula& formula;
  std::vector<NodeId> nodes, variables;
  std::vector<unsigned> sources;  // By node, a bit for each variable that it depends on.
  Box whole;
  std::map<NodeId, Range> bounds;      // Of the nodes that have closer ones than their spans.
  std::map<NodeId, NodeId> convex_in;  // For a variable that is a sum, another that it is convex in.
  std::optional<NodeId> length;        // The input `terms`, if that is a variable.
  unsigned in_reductions = 0;          // The variables that some reduction depends on.
  int bits = 0;                        // Of the widest step.

 private:
  void find_nodes(Lane& lane, NodeId condition);
  void trace_sources(NodeId condition);

  std::vector<NodeId> factors_;
};

// The spans of the nodes over one box after another. Each is worked out when it is asked for.
class BoxSpans {
 public:
  explicit BoxSpans(const Cut& cut) : cut_(cut), box_(cut.whole), known_(cut.sources.size()) {}

  std::int64_t steps = 0;  // The work so far.

  void narrow(std::size_t variable, const Span& span);
  const Span& of(NodeId id);
  // Whether some reduction cannot be where the box has it, given what its terms share.
  bool is_empty();
  // How far a condition is from being settled: the bits of the spans that its open comparisons compare.
  double doubt(NodeId id);

 private:
  struct Known {
    Span span;
    bool is_fresh = false, is_empty = false;
  };
  class Operands;

  [[nodiscard]] Range terms();
  [[nodiscard]] Range bounds_by_convexity(NodeId sum, NodeId other_sum);

  const Cut& cut_;
  Box box_;
  std::vector<Known> known_;
};

}  // namespace bitexact
