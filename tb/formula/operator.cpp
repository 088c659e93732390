#include "tb/formula/operator.hpp"

#include <stdexcept>

namespace bitexact {

const Operators& all_operators() {
  static const Operators all = [] {
    Operators list;
    for (const auto group : {leaf_operators, arithmetic_operators, rounding_operators, limit_operators,
                             choice_operators, reduction_operators})
      std::ranges::copy(group(), std::back_inserter(list));
    return list;
  }();
  return all;
}

const Operator* operator_of(OpKind kind) {
  for (const Operator* op : all_operators()) {
    if (op->signature.kind == kind) return op;
  }
  throw std::logic_error("operator_of: the operator is in no file's list");
}

bool is_choice(const Formula& formula, NodeId id) {
  return is_a(formula[id], OpKind::input) && !formula.contract.domains[formula[id].input].choices.empty();
}

std::string objection_to_shift(const Range& places) {
  const Range allowed{0, largest_shift};
  return allowed.contains(places) ? "" : "its shift is " + places.str() + ", and must stay within " + allowed.str();
}

std::string objection_to_index(const Range& indices, const Wide& entries) {
  const Range allowed{0, entries - 1};
  return allowed.contains(indices) ? "" : "its index is " + indices.str() + ", and must stay within " + allowed.str();
}

}  // namespace bitexact
