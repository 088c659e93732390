// The plausible faults of a formula. A fault gives a node, or what a node sees of one operand, another value.
#pragma once

#include <functional>

#include "tb/formula/fault_kind.hpp"
#include "tb/formula/operator.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

// One value that a fault changes, in one lane of one case.
class FaultSite {
 public:
  virtual ~FaultSite() = default;

  const Node* node = nullptr;
  std::span<const Wide> unchanged;  // At each k, or one value if there is no such axis.
  std::size_t k = 0;
  int terms = 1;

  [[nodiscard]] const Wide& right() const { return unchanged[k]; }
  // Of a node that does not depend on this one.
  [[nodiscard]] virtual std::span<const Wide> values_of(NodeId id) = 0;
  [[nodiscard]] const Wide& value_of(NodeId id) {
    const std::span<const Wide> values = values_of(id);
    return values[values.size() > 1 ? k : 0];
  }
  [[nodiscard]] const Wide& operand(std::size_t number) { return value_of(node->operands[number]); }
  // What a node, which need not be in the formula, gives at this k.
  [[nodiscard]] virtual Wide result_of(const Node& other) = 0;
  // The same, with another value for one of its operands.
  [[nodiscard]] virtual Wide result_of(const Node& other, std::size_t operand, const Wide& value) = 0;
};

using FaultyValue = std::function<Wide(FaultSite&)>;

struct NodeChange {
  NodeId node = 0;
  std::optional<std::size_t> operand;  // If there is one, it is this that changes, and for this node alone.
  FaultyValue value;
};

struct NodeFault {
  FaultKind kind = FaultKind::unknown;
  std::string says;  // A clause, with the user's names in single quotes.
  std::vector<NodeChange> changes;
};

// Gathers the faults of the nodes that some lines depend on, and answers what the operators ask about those nodes.
class FaultList {
 public:
  // A node that is `given` has the value that the design showed, so no fault before it counts.
  FaultList(const Contract& bound, const std::vector<NodeId>& roots, std::vector<bool> given);

  const Contract& contract;  // Unlike that of the formula, it knows the terms of a beat.
  const Formula& formula;
  std::vector<NodeId> nodes;  // In order.
  std::vector<NodeFault> all;

  void add(NodeId id, FaultKind kind, std::string says, FaultyValue value);
  void add_to_operand(NodeId id, std::size_t operand, FaultKind kind, std::string says, FaultyValue value);
  // The node works as `variant` does.
  void add_variant(NodeId id, FaultKind kind, std::string says, Node variant);

  // In quotes: what the node computes, and what its value is called, which is its line if it is all of one.
  [[nodiscard]] std::string text(NodeId id) const;
  [[nodiscard]] std::string name(NodeId id) const;

  [[nodiscard]] bool is_given(NodeId id) const { return given_[id]; }
  [[nodiscard]] bool is_shown(NodeId id) const { return given_[id] || std::ranges::count(roots_, id) > 0; }
  [[nodiscard]] const std::vector<NodeId>& users(NodeId id) const { return users_[id]; }
  // The operand that carries the data. The others scale, move or limit it.
  [[nodiscard]] std::size_t main_operand(NodeId id) const;
  // A node, its main operand, that one's main operand and so on, without the lines that only name them.
  [[nodiscard]] std::vector<NodeId> main_path(NodeId id) const;
  [[nodiscard]] std::optional<NodeId> first_on_path(NodeId id, bool Signature::*trait) const;

  // What a value is there for: a bias, a zero point, a shift or a limit. `otherwise` if it is none of them.
  [[nodiscard]] FaultKind role(NodeId id, FaultKind otherwise) const;
  [[nodiscard]] FaultKind operand_role(NodeId id, std::size_t operand, FaultKind otherwise) const;
  // What it is called if the value loses its top bits.
  [[nodiscard]] FaultKind width_kind(NodeId id) const;

 private:
  [[nodiscard]] FaultKind role_from_use(NodeId id, std::size_t operand) const;
  [[nodiscard]] bool feeds_product(NodeId id) const;

  std::vector<NodeId> roots_;
  std::vector<bool> given_;
  std::vector<std::vector<NodeId>> users_;
  std::vector<int> depths_;
  std::vector<FaultKind> roles_;
};

// Adds them all, the most telling first: those of each operator, then those that any value may have.
void list_faults(FaultList& list);

// The rules by which hardware commonly drops low bits.
inline constexpr std::array usual_roundings{Rounding::floor, Rounding::half_up, Rounding::half_even,
                                            Rounding::half_away, Rounding::trunc};

// Wider values get no faults in their further bits.
inline constexpr int widest_fault = 130;

// What may befall any node: it loses bits, swaps places with a neighbour, is changed as a whole, or has a stuck bit.
void add_width_faults(FaultList& list, NodeId id);
void add_order_faults(FaultList& list, NodeId id);
void add_value_faults(FaultList& list, NodeId id);
void add_stuck_bits(FaultList& list, NodeId id);

}  // namespace bitexact
