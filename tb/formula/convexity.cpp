#include "tb/formula/convexity.hpp"

namespace bitexact {
namespace {

// Whether the node is a * term + b, where neither a nor b has the axis k.
bool is_affine_in(const Formula& formula, NodeId root, NodeId term) {
  std::vector<bool> affine(root + 1);
  const auto is_shared = [&](NodeId id) { return !formula[id].axes.k; };
  for (const NodeId id : formula.cone({root})) {
    const Node& node = formula[id];
    const bool keeps_lines_straight = is_a(node, {OpKind::line, OpKind::add, OpKind::subtract}) ||
                                      (is_a(node, OpKind::multiply) && std::ranges::any_of(node.operands, is_shared)) ||
                                      (is_a(node, OpKind::shift_left) && is_shared(node.operands[1]));
    const bool has_affine_operands =
        std::ranges::all_of(node.operands, [&](NodeId one) -> bool { return affine[one]; });
    affine[id] = id == term || is_shared(id) || (keeps_lines_straight && has_affine_operands);
  }
  return affine[root];
}

// What the node is the square of, or the sum of.
std::optional<NodeId> squared(const Formula& formula, std::optional<NodeId> id) {
  if (!id) return std::nullopt;
  const Node& node = formula[without_lines(formula, *id)];
  if (!is_a(node, OpKind::multiply) || node.operands[0] != node.operands[1]) return std::nullopt;
  return without_lines(formula, node.operands[0]);
}

std::optional<NodeId> summed(const Formula& formula, std::optional<NodeId> id) {
  if (!id) return std::nullopt;
  const Node& node = formula[without_lines(formula, *id)];
  return is_a(node, OpKind::sum) ? std::optional(without_lines(formula, node.operands[0])) : std::nullopt;
}

// The other operand of a step that multiplies, or else divides, by at least the number of terms.
std::optional<NodeId> scaled_by_terms(const Formula& formula, NodeId id, bool divides) {
  const Node& node = formula[without_lines(formula, id)];
  const auto covers_terms = [&](NodeId factor) {
    const Node& value = formula[without_lines(formula, factor)];
    return (is_a(value, OpKind::input) && value.input == terms_input) ||
           value.span.range.min >= formula.contract.terms().max;
  };
  if (is_a(node, divides ? OpKind::round : OpKind::shift_left)) {
    const Wide least = power_of_two(static_cast<int>(formula[node.operands[1]].span.range.min));
    return least >= formula.contract.terms().max ? std::optional(node.operands[0]) : std::nullopt;
  }
  if (!is_a(node, divides ? OpKind::divide : OpKind::multiply)) return std::nullopt;
  if (covers_terms(node.operands[1])) return node.operands[0];
  return !divides && covers_terms(node.operands[0]) ? std::optional(node.operands[1]) : std::nullopt;
}

}  // namespace

NodeId without_lines(const Formula& formula, NodeId id) {
  while (is_a(formula[id], OpKind::line)) id = formula[id].operands[0];
  return id;
}

bool is_convex_in(const Formula& formula, NodeId sum, NodeId other_sum) {
  const std::optional<NodeId> term = summed(formula, sum), other_term = summed(formula, other_sum);
  if (!term || !other_term || *term <= *other_term) return false;
  const Node& node = formula[*term];
  return (squared(formula, term) || is_a(node, OpKind::abs)) && is_affine_in(formula, node.operands[0], *other_term);
}

Range sum_along_line(const CurvePoint& left, const CurvePoint& right, const Range& count, const Range& total) {
  const Wide run = right.at - left.at;
  const Range rise = right.values - left.values;
  const Range at_zero = only(right.at) * left.values - only(left.at) * right.values;
  const Range sums = total * rise + count * at_zero;
  return {floor_div(sums.min, run), ceil_div(sums.max, run)};
}

// A quotient that is at most the integer sum(x * x) is so after any rounding too.
bool is_scaled_variance(const Formula& formula, NodeId id) {
  if (!is_a(formula[id], OpKind::subtract)) return false;
  const NodeId left = formula[id].operands[0], right = formula[id].operands[1];
  const auto are_moments = [&](std::optional<NodeId> of_squares, std::optional<NodeId> square_of_sum) {
    const std::optional<NodeId> term = squared(formula, summed(formula, of_squares));
    return term && term == summed(formula, squared(formula, square_of_sum));
  };
  return are_moments(scaled_by_terms(formula, left, false), right) ||
         are_moments(left, scaled_by_terms(formula, right, true));
}

}  // namespace bitexact
