// The corners of a formula: the places where a design is likely to get one of its nodes wrong.
//
// A corner that is a coverage goal has a condition, which is one more node of the formula. So the definition that says
// whether a case hits a goal also gives the range, or the circuit, that proves that none can.
#pragma once

#include "tb/formula/expr.hpp"
#include "tb/formula/steering.hpp"

namespace bitexact {

struct Corner {
  NodeId node = 0;
  std::string name;               // Of a goal.
  std::optional<Expr> condition;  // A corner without one is tried, but is no goal.
  Steer steer;                    // It is given the values of the node that would show in a result.
  int weight = 1;                 // How often it is tried, beside the others. 0 is once at most.
  bool is_extreme = false;        // Tried first, and in every lane.
  bool is_typical = false;        // Nothing is limited there, so random cases are drawn around it.
  bool is_rare = false;           // So few cases have it that it takes a thorough search, though it is no goal.
  bool by_one = false;            // As in a Route.
  std::optional<NodeId> beyond;   // A node under this one that the route goes on to,
  Steer steer_beyond;             // and how that is steered.
};

class Corners {
 public:
  // Of every node that one of these lines depends on.
  Corners(Formula given, const std::vector<Result>& observed);
  Corners(const Corners&) = delete;
  Corners& operator=(const Corners&) = delete;

  Formula formula;  // With the conditions after its own nodes.
  std::vector<Corner> all;

  // A random way from an observed line down to the corner. It refers to the corner.
  [[nodiscard]] Route route_to(const Corner& corner, Random& random) const;
  // The same through one term, for a corner with the axis k. It starts below the steps that can hide nothing.
  [[nodiscard]] Route route_to(const Corner& corner, std::size_t term, Random& random) const;
  // Those of the formula as it was given that have corners.
  [[nodiscard]] const std::vector<NodeId>& nodes() const { return nodes_; }

  // The rest is for operators.
  [[nodiscard]] Expr operator[](NodeId id) { return {&formula, id}; }
  [[nodiscard]] bool is_observed(NodeId id) const { return std::ranges::count(observed_, id) > 0; }
  // Whether it is the first time that this is asked of the node.
  [[nodiscard]] bool is_first_use(NodeId id);
  void add(Corner corner);
  // Whether some observed line would differ if the node had the `other` value, or one next to its own.
  [[nodiscard]] Expr shows(NodeId id, Expr other);
  [[nodiscard]] Expr shows(NodeId id);
  // The ends of the node's span, 0, and each power of two with its neighbours. As goals, each sign and width.
  void add_magnitudes(NodeId id, bool as_goals);
  // The first operand is one under the second, equal to it, one over, and far from it.
  void add_differences(NodeId id);

 private:
  [[nodiscard]] Expr changed_by(NodeId id, const std::map<NodeId, NodeId>& changed, NodeId origin);

  std::vector<NodeId> observed_, nodes_, used_;
  std::vector<std::vector<NodeId>> users_;
};

// The axes along which the fixed values under a node differ, other than k, and one lane for each set of those values.
[[nodiscard]] Axes differing_axes(const Formula& formula, NodeId id);
[[nodiscard]] std::vector<std::pair<int, int>> lanes_of(const Formula& formula, NodeId id);

}  // namespace bitexact
