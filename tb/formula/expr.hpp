// A handle on a node, with which more nodes are written as C++ expressions.
#pragma once

#include "tb/formula/operator.hpp"

namespace bitexact {

struct Expr {
  Formula* formula = nullptr;
  NodeId id = 0;

  [[nodiscard]] const Node& node() const { return (*formula)[id]; }
  [[nodiscard]] Range range() const { return node().span.range; }
  [[nodiscard]] Expr operator[](std::size_t operand) const { return {formula, node().operands[operand]}; }
  [[nodiscard]] Expr number(const Wide& value) const { return {formula, formula->constant(value)}; }
  [[nodiscard]] Expr within(const Range& bounds) const;
  [[nodiscard]] Expr is(const Wide& value) const;
};

[[nodiscard]] inline Expr apply(OpKind kind, std::initializer_list<Expr> operands, Node details = {}) {
  details.op = operator_of(kind);
  for (const Expr& operand : operands) details.operands.push_back(operand.id);
  Formula* formula = operands.begin()->formula;
  return {.formula = formula, .id = formula->add(std::move(details))};
}

[[nodiscard]] inline Expr operator+(Expr a, Expr b) { return apply(OpKind::add, {a, b}); }
[[nodiscard]] inline Expr operator-(Expr a, Expr b) { return apply(OpKind::subtract, {a, b}); }
[[nodiscard]] inline Expr operator*(Expr a, Expr b) { return apply(OpKind::multiply, {a, b}); }
[[nodiscard]] inline Expr operator<(Expr a, Expr b) { return apply(OpKind::less, {a, b}); }
[[nodiscard]] inline Expr same(Expr a, Expr b) { return apply(OpKind::equal, {a, b}); }
// These three are for conditions, which are 0 or 1.
[[nodiscard]] inline Expr operator!(Expr a) { return a.is(0); }
[[nodiscard]] inline Expr operator&(Expr a, Expr b) { return apply(OpKind::select, {a, b, a.number(0)}); }
[[nodiscard]] inline Expr operator|(Expr a, Expr b) { return apply(OpKind::select, {a, a.number(1), b}); }

inline Expr Expr::is(const Wide& value) const { return same(*this, number(value)); }

inline Expr Expr::within(const Range& bounds) const {
  const Expr above = number(bounds.min - 1) < *this;
  return above & (*this < number(bounds.max + 1));
}

}  // namespace bitexact
