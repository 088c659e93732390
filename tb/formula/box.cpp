#include "tb/formula/box.hpp"

#include <cmath>

#include "tb/formula/convexity.hpp"
#include "tb/formula/vertices.hpp"

namespace bitexact {
namespace {

std::optional<Span> part_of(const Span& span, const Range& bounds) {
  if (span.constant()) return bounds.contains(span.value()) ? std::optional(span) : std::nullopt;
  const Range both = intersection(span.range, bounds);
  const Range part{both.min + floor_mod(span.range.min - both.min, span.step),
                   both.max - floor_mod(both.max - span.range.min, span.step)};
  return part.empty() ? std::nullopt : std::optional(Span::over(part, span.step));
}

}  // namespace

Cut::Cut(Lane& lane, NodeId condition, std::vector<NodeId> factors)
    : formula(lane.formula), sources(formula.nodes.size()), factors_(std::move(factors)) {
  find_nodes(lane, condition);
  for (const NodeId id : nodes) {
    const Node& node = formula[id];
    if (is_a(node, OpKind::input) && node.input == terms_input && is_variable(id)) length = id;
    // The nodes of conditions have no text, and are too many.
    if (node.text.empty() || is_variable(id)) continue;
    std::optional<Range> closer = vertex_bounds(formula, id);
    if (is_scaled_variance(formula, id)) closer = {0, closer.value_or(node.span.range).max};
    if (closer) bounds.emplace(id, *closer);
  }
  if (variables.size() > most_variables) return;
  for (const NodeId sum : variables) {
    for (const NodeId other_sum : variables) {
      if (is_convex_in(formula, sum, other_sum)) convex_in.emplace(sum, other_sum);
    }
  }
  trace_sources(condition);
}

// The walk down stops at a variable. Only what all the terms of a reduction share, such as a zero point, is needed
// again below it.
void Cut::find_nodes(Lane& lane, NodeId condition) {
  std::vector<bool> needed(sources.size()), in_terms(sources.size());
  needed[condition] = true;
  for (NodeId id = condition + 1; id-- > 0;) {
    const Node& node = formula[id];
    if (in_terms[id] && !node.axes.k) needed[id] = true;
    if (needed[id]) {
      nodes.push_back(id);
      bits = std::max({bits, node.span.range.signed_bits(), node.op->working_bits(formula, node)});
    }
    if (needed[id] && is_variable(id)) {
      variables.push_back(id);
      whole.push_back(node.axes.k ? node.span : lane.span(id));
    }
    if (node.span.constant() || is_free(id)) continue;
    for (const NodeId operand : node.operands) {
      if (needed[id] && !is_variable(id)) needed[operand] = true;
      if ((needed[id] && is_variable(id)) || (in_terms[id] && node.axes.k)) in_terms[operand] = true;
    }
  }
  std::ranges::reverse(nodes);
}

void Cut::trace_sources(NodeId condition) {
  for (const NodeId id : formula.cone({condition})) {
    for (const NodeId operand : formula[id].operands) sources[id] |= is_free(id) ? 0 : sources[operand];
    if (variable_at(id) == variables.size()) continue;
    if (!is_free(id) && length) sources[id] |= 1U << variable_at(*length);
    if (convex_in.contains(id)) sources[id] |= 1U << variable_at(convex_in.at(id));
    in_reductions |= sources[id];
    sources[id] |= 1U << variable_at(id);
  }
}

bool Cut::passes_on(const Node& node) const {
  return node.op->signature.reduces && node.operands.size() == 1 && formula.contract.max_terms() == 1 &&
         node.span.range == formula[node.operands[0]].span.range;
}

bool Cut::is_free(NodeId id) const { return formula[id].operands.empty() || std::ranges::count(factors_, id) > 0; }

bool Cut::is_variable(NodeId id) const {
  const Node& node = formula[id];
  return !node.span.constant() && (is_free(id) || (node.op->signature.reduces && !passes_on(node)));
}

std::size_t Cut::variable_at(NodeId id) const { return std::ranges::find(variables, id) - variables.begin(); }

// Under a reduction, what has the axis k may be any term, not only the one that the box is about. Those spans are kept
// in `terms`, for as long as the reduction is being worked out.
class BoxSpans::Operands : public OperandSpans {
 public:
  Operands(BoxSpans& spans, const Node& node, std::map<NodeId, Span>* terms)
      : spans_(spans), node_(node), terms_(terms) {}

  const Span& operator[](std::size_t operand) override {
    const NodeId id = node_.operands[operand];
    const Node& node = spans_.cut_.formula[id];
    if (terms_ == nullptr || !node.axes.k) return spans_.of(id);
    if (const auto found = terms_->find(id); found != terms_->end()) return found->second;
    if (spans_.cut_.is_free(id) || node.op->signature.reduces || node.span.constant()) return node.span;
    Operands operands(spans_, node, terms_);
    ++spans_.steps;
    return terms_->emplace(id, node.op->span(node, operands)).first->second;
  }
  std::vector<TermRun> runs() override { return {{.span = (*this)[0], .count = spans_.terms()}}; }
  Span input(InputId) override { throw std::logic_error("BoxSpans: an input is a variable"); }

 private:
  BoxSpans& spans_;
  const Node& node_;
  std::map<NodeId, Span>* terms_;
};

void BoxSpans::narrow(std::size_t variable, const Span& span) {
  if (box_[variable].range == span.range) return;
  box_[variable] = span;
  for (const NodeId id : cut_.nodes) known_[id].is_fresh &= (cut_.sources[id] >> variable & 1) == 0;
}

const Span& BoxSpans::of(NodeId id) {
  Known& known = known_[id];
  if (known.is_fresh) return known.span;
  const Node& node = cut_.formula[id];
  if (node.span.constant()) return node.span;
  if (cut_.is_free(id)) return box_[cut_.variable_at(id)];
  if (cut_.passes_on(node)) return of(node.operands[0]);
  std::map<NodeId, Span> of_terms;
  Operands operands(*this, node, node.op->signature.reduces ? &of_terms : nullptr);
  known.span = node.op->span(node, operands);
  if (cut_.is_variable(id)) {
    const Span& own = box_[cut_.variable_at(id)];
    Range possible = known.span.range;
    if (cut_.convex_in.contains(id)) possible = intersection(possible, bounds_by_convexity(id, cut_.convex_in.at(id)));
    const std::optional<Span> both = part_of(own, possible);
    known.is_empty = !both;
    known.span = both.value_or(own);
  } else if (const auto bounds = cut_.bounds.find(id); bounds != cut_.bounds.end()) {
    known.span = part_of(known.span, bounds->second).value_or(known.span);
  }
  known.is_fresh = true;
  ++steps;
  return known.span;
}

Range BoxSpans::terms() { return cut_.length ? of(*cut_.length).range : cut_.formula.contract.terms(); }

// A convex function lies below its chord from one end of the range to the other, and at the integers it lies above the
// line through any two neighbours. The sum along a line follows from the other sum alone. The best neighbours are those
// at the mean.
Range BoxSpans::bounds_by_convexity(NodeId sum, NodeId other_sum) {
  const Formula& formula = cut_.formula;
  const NodeId argument = without_lines(formula, formula[other_sum].operands[0]);
  const Range& ends = formula[argument].span.range;
  if (ends.constant()) return formula[sum].span.range;
  const auto point = [&](const Wide& at) -> CurvePoint {
    std::map<NodeId, Span> of_terms{{argument, Span::of(at)}};
    return {.at = at, .values = Operands(*this, formula[sum], &of_terms)[0].range};
  };
  const Range count = terms();
  const Range& total = box_[cut_.variable_at(other_sum)].range;
  const Wide mean = Range{ends.min, ends.max - 1}.nearest(floor_div(total.min + total.max, count.min + count.max));
  return {sum_along_line(point(mean), point(mean + 1), count, total).min,
          sum_along_line(point(ends.min), point(ends.max), count, total).max};
}

bool BoxSpans::is_empty() {
  return std::ranges::any_of(cut_.variables, [&](NodeId id) {
    of(id);
    return known_[id].is_empty;
  });
}

double BoxSpans::doubt(NodeId id) {
  if (of(id).constant()) return 0;
  const Node& node = cut_.formula[id];
  const auto width = [&](NodeId one) { return static_cast<double>(of(one).range.count()); };
  if (cut_.is_variable(id)) return std::log2(width(id));
  if (is_a(node, {OpKind::less, OpKind::equal})) return std::log2(width(node.operands[0]) + width(node.operands[1]));
  if (!is_a(node, OpKind::select)) return std::log2(width(id));
  const Range& test = of(node.operands[0]).range;
  return doubt(node.operands[0]) + doubt(node.operands[test == only(0) ? 2 : 1]);
}

}  // namespace bitexact
