// A span takes the two sides of a + (b - a) * f as independent, and so is far too wide. But a polynomial that is linear
// in each of its atoms is least and greatest where each atom is at an end of its range. An atom is any node that is not
// a sum, a difference, or a product of factors with no atom in common. If one side is rounded, the other is scaled up
// to match it, and the bounds of that polynomial are rounded outwards.
#include "tb/formula/vertices.hpp"

#include <set>

#include "tb/formula/convexity.hpp"

namespace bitexact {
namespace {

class Polynomials {
 public:
  Polynomials(const Formula& formula, NodeId root) : formula_(formula) {
    for (const NodeId id : formula.cone({root})) {
      const Node& node = formula[id];
      std::set<NodeId>& atoms = atoms_[id];
      if (node.span.constant()) continue;
      std::size_t count = 0;
      for (const NodeId operand : node.operands) {
        atoms.insert(atoms_[operand].begin(), atoms_[operand].end());
        count += atoms_[operand].size();
      }
      const bool is_linear = is_a(node, {OpKind::add, OpKind::subtract, OpKind::line}) ||
                             (is_a(node, OpKind::multiply) && count == atoms.size());
      if (!is_linear) atoms = {id};
    }
  }

  [[nodiscard]] const std::set<NodeId>& atoms(NodeId id) const { return atoms_.at(id); }

  // `known` has the values of the atoms, and gains those of the nodes between.
  const Wide& value(NodeId id, std::map<NodeId, Wide>& known) const {
    const Node& node = formula_[id];
    if (node.span.constant()) return node.span.value();
    if (const auto found = known.find(id); found != known.end()) return found->second;
    Values<Wide> values{.results = &known[id], .count = 1};
    for (std::size_t i = 0; i < node.operands.size(); ++i) values.operands.at(i) = &value(node.operands[i], known);
    node.op->evaluate(node, values);
    return *values.results;
  }

 private:
  const Formula& formula_;
  std::map<NodeId, std::set<NodeId>> atoms_;
};

// A node as a value over a constant, but for its rounding.
struct Fraction {
  NodeId value = 0;
  Wide unit = 1;
};

Fraction fraction_of(const Formula& formula, NodeId id) {
  id = without_lines(formula, id);
  const Node& node = formula[id];
  if ((!is_a(node, OpKind::round) && !is_a(node, OpKind::divide)) || !formula[node.operands[1]].span.constant())
    return {.value = id};
  const Wide& second = formula[node.operands[1]].span.value();
  return {.value = node.operands[0],
          .unit = is_a(node, OpKind::round) ? power_of_two(static_cast<int>(second)) : second};
}

}  // namespace

std::optional<Range> vertex_bounds(const Formula& formula, NodeId id) {
  constexpr std::size_t most_atoms = 6;
  const Node& node = formula[id];
  if (!is_a(node, OpKind::add) && !is_a(node, OpKind::subtract)) return std::nullopt;
  if ((formula[node.operands[0]].support & formula[node.operands[1]].support) == 0) return std::nullopt;
  const Fraction second = fraction_of(formula, node.operands[1]);
  const Fraction first =
      second.unit == 1 ? fraction_of(formula, node.operands[0]) : Fraction{.value = node.operands[0]};
  const Polynomials polynomials(formula, id);
  std::set<NodeId> atoms = polynomials.atoms(first.value);
  atoms.insert(polynomials.atoms(second.value).begin(), polynomials.atoms(second.value).end());
  if (atoms.size() > most_atoms) return std::nullopt;

  std::optional<Range> all;
  for (unsigned vertex = 0; vertex < 1U << atoms.size(); ++vertex) {
    std::map<NodeId, Wide> known;
    for (const NodeId atom : atoms) {
      const Range& range = formula[atom].span.range;
      const bool is_high = (vertex >> known.size() & 1) != 0;
      known[atom] = is_high ? range.max : range.min;
    }
    const Wide a = polynomials.value(first.value, known) * second.unit;
    const Wide b = polynomials.value(second.value, known) * first.unit;
    const Range here = only(is_a(node, OpKind::add) ? a + b : a - b);
    all = hull(all.value_or(here), here);
  }
  const Wide unit = first.unit * second.unit;
  return Range{floor_div(all->min, unit), ceil_div(all->max, unit)};
}

}  // namespace bitexact
