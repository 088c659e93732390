#include "tb/formula/formula.hpp"

#include "tb/formula/lane.hpp"

namespace bitexact {
namespace {

// In the support of every input with fixed values. Their ends lie at different positions, so no two are independent.
constexpr std::uint64_t position_bit = std::uint64_t{1} << 63;

class KnownSpans : public OperandSpans {
 public:
  KnownSpans(const Formula& formula, const Node& node) : formula_(formula), node_(node) {}

  const Span& operator[](std::size_t operand) override { return formula_[node_.operands[operand]].span; }
  std::vector<TermRun> runs() override { return {{.span = (*this)[0], .count = formula_.contract.terms()}}; }
  Span input(InputId input) override { return Span::over(formula_.contract.domains[input].range); }

 private:
  const Formula& formula_;
  const Node& node_;
};

}  // namespace

Formula::Formula(Contract inputs) : contract(std::move(inputs)) {
  contract.formula.reset();
  for (const InputId input : contract.inputs()) {
    const Domain& domain = contract.domains[input];
    terms_differ_ |= contract.is_operand(input) && (domain.sorted || !domain.fixed.empty());
    if (!domain.fixed.empty()) differing_lanes_ = differing_lanes_ | contract.axes(input);
  }
  differing_lanes_.k = false;
}

NodeId Formula::add(Node draft) {
  if (const std::optional<NodeId> same = draft.op->simplified(*this, draft)) return *same;
  Identity identity{draft.op,        draft.operands,       draft.number, draft.rounding,
                    draft.type.bits, draft.type.is_signed, draft.input};
  if (const auto found = known_.find(identity); found != known_.end()) return found->second;
  derive(draft);
  // A line stays even so, since the design may give another value for it.
  const auto is_constant = [&](NodeId operand) { return is_a(nodes[operand], OpKind::constant); };
  if (!draft.operands.empty() && !is_a(draft, OpKind::line) && std::ranges::all_of(draft.operands, is_constant))
    return constant(draft.span.value());
  const NodeId id = nodes.size();
  known_.emplace(std::move(identity), id);
  nodes.push_back(std::move(draft));
  if (nodes[id].op->signature.reduces && !nodes[id].axes.k && (nodes[id].support & position_bit) != 0)
    narrow_by_fixed_values(id);
  return id;
}

// A span is tight if both its ends occur. That passes from operands to a result as long as they share no input, so that
// each can be at its end whatever the others are. The terms of a reduction must be as free of each other.
void Formula::derive(Node& node) {
  const Signature& signature = node.op->signature;
  if (is_a(node, OpKind::input) || is_a(node, OpKind::past)) {
    node.axes = contract.axes(node.input) | Axes{.k = is_a(node, OpKind::past)};
    node.support = std::uint64_t{1} << node.input | (contract.domains[node.input].fixed.empty() ? 0 : position_bit);
    if (is_a(node, OpKind::past)) recalled_ |= std::uint64_t{1} << node.input;
  }
  node.tight = signature.reaches_ends;
  node.mixes_terms = signature.reduces;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Node& operand = nodes[node.operands[i]];
    const bool reduced = signature.reduces && i == 0;
    const bool squared = i == 1 && node.operands[0] == node.operands[1] && is_a(node, OpKind::multiply);
    node.axes = node.axes | Axes{.row = operand.axes.row, .col = operand.axes.col, .k = operand.axes.k && !reduced};
    node.tight &= operand.tight && (squared || (node.support & operand.support) == 0);
    node.tight &= !reduced || (!operand.mixes_terms && (operand.support & recalled_) == 0);
    node.support |= operand.support;
    node.mixes_terms |= operand.mixes_terms;
  }
  if (signature.reduces && !contract.terms().constant()) {
    node.tight &= !node.depends_on(terms_input);
    node.support |= std::uint64_t{1} << terms_input;
  }
  terms_differ_ |= is_a(node, OpKind::past) || is_a(node, OpKind::index);
  KnownSpans operands(*this, node);
  node.span = node.op->span(node, operands);
}

// A sum with fixed weights is far smaller than one with any weights of their range. Each lane is worked out term by
// term.
void Formula::narrow_by_fixed_values(NodeId id) {
  nodes[id].tight = false;
  if (!contract.terms().constant()) return;
  Random unused(0);
  Lane lane(*this, unused);
  std::optional<Span> all;
  for (const auto& [row, col] : distinct_lanes()) {
    lane.start(row, col);
    all = all ? hull(*all, lane.span(id)) : lane.span(id);
  }
  nodes[id].span = *all;
}

NodeId Formula::constant(const Wide& value) {
  return add({.op = operator_of(OpKind::constant), .number = value, .text = value.str()});
}

NodeId Formula::input(InputId input) {
  const Domain& domain = contract.domains[input];
  if (domain.constant() && contract.axes(input) == Axes{}) return constant(domain.range.min);
  return add({.op = operator_of(OpKind::input), .input = input, .text = std::string(contract.name(input))});
}

const Line* Formula::find(std::string_view name) const {
  const auto found = std::ranges::find(lines, name, &Line::name);
  return found == lines.end() ? nullptr : &*found;
}

const Line* Formula::find(Result result) const {
  const auto found = std::ranges::find(lines, result, &Line::result);
  return found == lines.end() ? nullptr : &*found;
}

std::vector<NodeId> Formula::cone(const std::vector<NodeId>& roots) const {
  std::vector<bool> needed(nodes.size());
  for (const NodeId root : roots) needed[root] = true;
  std::vector<NodeId> found;
  for (NodeId id = nodes.size(); id-- > 0;) {
    if (!needed[id]) continue;
    found.push_back(id);
    for (const NodeId operand : nodes[id].operands) needed[operand] = true;
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<std::pair<int, int>> Formula::distinct_lanes() const {
  std::vector<std::pair<int, int>> lanes;
  for (int row = 0; row < (differing_lanes_.row ? contract.rows : 1); ++row) {
    for (int col = 0; col < (differing_lanes_.col ? contract.cols : 1); ++col) lanes.emplace_back(row, col);
  }
  return lanes;
}

}  // namespace bitexact
