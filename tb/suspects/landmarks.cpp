#include "tb/suspects/landmarks.hpp"

#include "tb/formula/operator.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

using Form = Landmark::Form;

constexpr std::size_t most_marked_terms = 8;

// What is added to the sum, and so may be in its accumulator from the start.
std::optional<NodeId> addend_of(const Formula& formula, const std::vector<NodeId>& cone, NodeId sum) {
  if (const std::vector<NodeId>& own = formula[sum].operands; own.size() > 1)
    return formula[own[1]].span.range == only(0) ? std::nullopt : std::optional(own[1]);
  for (const NodeId id : cone) {
    const Node& node = formula[id];
    if (!is_a(node, OpKind::add) || node.axes.k || std::ranges::count(node.operands, sum) != 1) continue;
    return node.operands[node.operands[0] == sum ? 1 : 0];
  }
  return std::nullopt;
}

// As an accumulator, an adder tree and a transposed filter have them.
void add_partial_sums(NodeId sum, std::optional<NodeId> addend, std::size_t terms, std::vector<Landmark>& landmarks) {
  const auto add = [&](std::size_t first, std::size_t count, std::optional<NodeId> with) {
    landmarks.push_back({.node = sum, .form = Form::partial_sum, .first = first, .count = count, .addend = with});
  };
  for (std::size_t count = 1; count < terms && count <= most_marked_terms; ++count) {
    if (addend) add(0, count, addend);
    if (count == 1) continue;
    add(0, count, std::nullopt);
    add(terms - count, count, std::nullopt);
    if (std::has_single_bit(count) && 2 * count < terms) add(count, count, std::nullopt);
  }
}

}  // namespace

LaneValues::LaneValues(const Batch& batch, std::size_t index, int row, int col, const std::vector<NodeId>& cone)
    : formula_(batch.contract().formula.get()), terms_(batch.terms(index)), values_(formula_->nodes.size()) {
  for (const NodeId id : cone) {
    const Node& node = (*formula_)[id];
    values_[id].resize(node.axes.k ? terms_ : 1);
    if (!is_a(node, OpKind::input) && !is_a(node, OpKind::past)) {
      evaluate(id);
      continue;
    }
    for (std::size_t k = 0; k < values_[id].size(); ++k) {
      const std::size_t age = is_a(node, OpKind::past) ? std::min(k, index) : 0;
      const std::size_t position = batch.contract().position(batch.contract().axes(node.input), row, col, k);
      values_[id][k] = batch.get(node.input, index - age, position);
    }
  }
}

void LaneValues::evaluate(NodeId id) {
  const Node& node = (*formula_)[id];
  const bool reduces = node.op->signature.reduces;
  for (std::size_t k = 0; k < values_[id].size(); ++k) {
    Values<Wide> call{.results = &values_[id][k], .count = 1, .terms = terms_};
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const bool has_terms = (*formula_)[node.operands[i]].axes.k;
      const bool takes_all = reduces && i == 0;
      call.operands.at(i) = &values_[node.operands[i]][has_terms && !takes_all ? k : 0];
      if (takes_all && has_terms) call.stride = 1;
    }
    node.op->evaluate(node, call);
  }
}

std::optional<Wide> LaneValues::result_with(NodeId id, Wide value, const std::vector<NodeId>& later) {
  // A shift, a divisor or an index must stay in its span.
  const auto has_value = [&](const Node& node) {
    const bool takes_any = is_a(node, OpKind::add) || is_a(node, OpKind::subtract) || is_a(node, OpKind::multiply) ||
                           is_a(node, OpKind::select) || is_a(node, OpKind::less) || is_a(node, OpKind::equal);
    for (std::size_t i = is_a(node, OpKind::lookup) ? 0 : 1; i < node.operands.size() && !takes_any; ++i) {
      if (!(*formula_)[node.operands[i]].span.range.contains(values_[node.operands[i]][0])) return false;
    }
    return true;
  };
  std::vector<Wide> saved{std::exchange(values_[id][0], std::move(value))};
  for (const NodeId next : later) {
    if (!has_value((*formula_)[next])) break;
    saved.push_back(values_[next][0]);
    evaluate(next);
  }
  std::optional<Wide> result;
  if (saved.size() > later.size()) result = values_[later.empty() ? id : later.back()][0];
  for (std::size_t i = 0; i < saved.size(); ++i) values_[i == 0 ? id : later[i - 1]][0] = std::move(saved[i]);
  return result;
}

std::optional<Int128> Landmark::value_in(const Formula& formula, const LaneValues& values) const {
  const auto operand = [&](std::size_t which) -> const std::vector<Wide>& {
    return values[formula[node].operands[which]];
  };
  const int places =
      form == Form::floor || form == Form::halves || form == Form::nudged ? static_cast<int>(operand(1)[0]) : 0;
  Wide value = values[node][0];
  switch (form) {
    case Form::value: break;
    case Form::magnitude: value = magnitude(value); break;
    case Form::term:
      if (first >= values[node].size()) return std::nullopt;
      value = values[node][first];
      break;
    case Form::partial_sum:
      if (first + count > operand(0).size()) return std::nullopt;
      value = addend ? values[*addend][0] : 0;
      for (std::size_t k = first; k < first + count; ++k) value += operand(0)[k];
      break;
    case Form::floor: value = operand(0)[0] >> places; break;
    case Form::halves: value = (operand(0)[0] << 1) >> places; break;
    case Form::nudged: value = operand(0)[0] + (power_of_two(places) >> 1); break;
  }
  return signed_bits(value) < 128 ? std::optional(static_cast<Int128>(value)) : std::nullopt;
}

Range Landmark::range(const Formula& formula) const {
  const Range& own = formula[node].span.range;
  const auto of_operand = [&] { return formula[formula[node].operands[0]].span.range; };
  switch (form) {
    case Form::value:
    case Form::term:
    case Form::floor: return own;
    case Form::magnitude: return {0, own.largest_magnitude()};
    case Form::partial_sum:
      return of_operand() * only(static_cast<int>(count)) + (addend ? formula[*addend].span.range : only(0));
    case Form::halves: return own * only(2);
    case Form::nudged: return of_operand();
  }
  throw std::logic_error("Landmark::range: invalid Form");
}

std::string Landmark::text(const Formula& formula) const {
  const Node& named = formula[node];
  const std::string own = named.text.empty() ? "a step of the formula" : named.text;
  switch (form) {
    case Form::value: return own;
    case Form::magnitude: return "the magnitude of " + own;
    case Form::term: return fmt::format("{} at k = {}", own, first);
    case Form::partial_sum:
      return fmt::format("{}the terms from k = {} to {}", addend ? formula[*addend].text + " plus " : "the sum of ",
                         first, first + count - 1);
    case Form::floor: return "the quotient, rounded down, of " + own;
    case Form::halves: return "the count of halves in " + own;
    case Form::nudged: return "the dividend plus a half of " + own;
  }
  throw std::logic_error("Landmark::text: invalid Form");
}

std::vector<Landmark> landmarks_of(const Formula& formula, const std::vector<NodeId>& cone) {
  const auto terms = static_cast<std::size_t>(formula.contract.max_terms());
  std::vector<Landmark> landmarks;
  for (const NodeId id : cone) {
    const Node& node = formula[id];
    if (node.span.constant()) continue;
    if (node.axes.k) {
      for (std::size_t k = 0; k < std::min(terms, most_marked_terms); ++k)
        landmarks.push_back({.node = id, .form = Form::term, .first = k});
      continue;
    }
    if (is_a(node, OpKind::sum) || is_a(node, OpKind::accumulate))
      add_partial_sums(id, addend_of(formula, cone, id), terms, landmarks);
    if (is_a(node, OpKind::round)) {
      for (const Form form : {Form::nudged, Form::halves, Form::floor}) landmarks.push_back({.node = id, .form = form});
    }
    if (node.span.range.min < 0) landmarks.push_back({.node = id, .form = Form::magnitude});
    landmarks.push_back({.node = id});
  }
  return landmarks;
}

}  // namespace bitexact
