#include "tb/formula/corners.hpp"

#include <set>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

Expr kept_within(Expr value, const Range& range) {
  return range.contains(value.range())
             ? value
             : apply(OpKind::clamp, {value, value.number(range.min), value.number(range.max)});
}

// Whether a change gets through a node, given when it reaches each of the nodes that it has changed so far.
Expr passes_through(Expr old, Expr now, const std::map<NodeId, Expr>& reaches) {
  const Node& node = old.node();
  std::optional<Expr> arrives;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const auto found = reaches.find(node.operands[i]);
    if (found == reaches.end()) continue;
    Expr way = found->second;
    if (is_a(node, OpKind::select) && i > 0) way = (i == 1 ? old[0] : !old[0]) & way;
    arrives = arrives && arrives->id != way.id ? *arrives | way : way;
  }
  const bool limits =
      is_a(node, {OpKind::clamp, OpKind::min, OpKind::max, OpKind::less, OpKind::equal, OpKind::lookup});
  return limits || node.op->signature.rounds ? *arrives & !same(old, now) : *arrives;
}

}  // namespace

Axes differing_axes(const Formula& formula, NodeId id) {
  const Contract& contract = formula.contract;
  Axes axes;
  for (const InputId input : contract.inputs()) {
    if (formula[id].depends_on(input) && !contract.domains[input].fixed.empty()) axes = axes | contract.axes(input);
  }
  return {.row = axes.row && contract.rows > 1, .col = axes.col && contract.cols > 1};
}

std::vector<std::pair<int, int>> lanes_of(const Formula& formula, NodeId id) {
  const Axes axes = differing_axes(formula, id);
  std::vector<std::pair<int, int>> lanes = formula.distinct_lanes();
  std::erase_if(lanes,
                [&](const auto& lane) { return (lane.first > 0 && !axes.row) || (lane.second > 0 && !axes.col); });
  return lanes;
}

Corners::Corners(Formula given, const std::vector<Result>& observed)
    : formula(std::move(given)), users_(formula.nodes.size()) {
  for (const Result result : observed) observed_.push_back(formula.find(result)->node);
  nodes_ = formula.cone(observed_);
  for (const NodeId id : nodes_) {
    for (const NodeId operand : formula[id].operands) users_[operand].push_back(id);
  }
  for (const NodeId id : nodes_) {
    if (!formula[id].span.constant()) formula[id].op->add_corners(*this, id);
  }
}

bool Corners::is_first_use(NodeId id) {
  used_.push_back(id);
  return std::ranges::count(used_, id) == 1;
}

void Corners::add(Corner corner) {
  if (corner.condition) corner.name = formula[corner.node].text + ": " + corner.name;
  all.push_back(std::move(corner));
}

Route Corners::route_to(const Corner& corner, Random& random) const {
  Route route{.at_target = &corner.steer, .by_one = corner.by_one};
  route.nodes = {corner.beyond.value_or(corner.node)};
  // Each step up goes to a user that still leads to the corner's node.
  const std::vector<NodeId> under = corner.beyond ? formula.cone({corner.node}) : std::vector<NodeId>();
  while (route.nodes.back() != corner.node) {
    std::vector<NodeId> users = users_[route.nodes.back()];
    std::erase_if(users, [&](NodeId user) { return !std::ranges::binary_search(under, user); });
    route.nodes.push_back(random.pick(users));
    route.at_end = &corner.steer_beyond;
  }
  const std::size_t below = route.nodes.size();
  for (NodeId at = corner.node; !users_[at].empty() && !(is_observed(at) && random.one_in(3));) {
    at = random.pick(users_[at]);
    route.nodes.push_back(at);
  }
  std::ranges::reverse(route.nodes);
  route.target = route.nodes.size() - below;
  return route;
}

Route Corners::route_to(const Corner& corner, std::size_t term, Random& random) const {
  Route route = route_to(corner, random);
  route.term = term;
  const auto shows_all = [&](NodeId id) {
    return is_a(formula[id], {OpKind::line, OpKind::sum, OpKind::add, OpKind::subtract});
  };
  for (; route.target > 0 && shows_all(route.nodes.front()); --route.target) route.nodes.erase(route.nodes.begin());
  return route;
}

// What a node would be after a change at `origin`, given what its operands would be. It differs from a plain copy in
// two ways. A change to one term moves a reduction as that term alone would, so the copy keeps the axis k. And a
// rounding passes any change on as 1, unless it rounds `origin` itself: goals ask that a limit or a choice does not
// hide them, not that each lies on the edge of every later rounding.
Expr Corners::changed_by(NodeId id, const std::map<NodeId, NodeId>& changed, NodeId origin) {
  Node copy = formula[id];
  const Expr old = (*this)[id], old_first = old[0];
  for (NodeId& operand : copy.operands) operand = changed.contains(operand) ? changed.at(operand) : operand;
  const Expr first = (*this)[copy.operands[0]];
  if (first.id != old_first.id && copy.op->signature.reduces) {
    const Expr step = first - old_first;
    const bool adds = is_a(copy, OpKind::sum) || is_a(copy, OpKind::accumulate);
    return kept_within(old + (adds ? step : same(old, old_first) * step), old.range());
  }
  const bool rounds_again = old_first.id == origin && formula[origin].op->signature.rounds;
  if (first.id != old_first.id && copy.op->signature.rounds && !rounds_again) {
    const Expr up = old_first < first;
    return kept_within(old + (up - (first < old_first)), old.range());
  }
  if (is_a(copy, OpKind::divide) && first.id == old_first.id) {
    // A smaller divisor moves the quotient away from 0.
    const Expr divisor = (*this)[copy.operands[1]], zero = old.number(0);
    const Expr falls = divisor < old[1];
    const Expr is_positive = zero < first;
    const Expr step = falls - (old[1] < divisor);
    const Expr sign = is_positive - (first < zero);
    return kept_within(old + step * sign, old.range());
  }
  const Node draft{.op = copy.op,
                   .operands = copy.operands,
                   .number = copy.number,
                   .rounding = copy.rounding,
                   .type = copy.type,
                   .input = copy.input,
                   .table = copy.table};
  return (*this)[formula.add(draft)];
}

// Each limit, rounding and choice on the way must let the change through. That follows from a difference in the result,
// but a solver would have to find out that equal operands give equal results, which past a product it cannot.
Expr Corners::shows(NodeId id, Expr other) {
  std::map<NodeId, NodeId> changed{{id, kept_within(other, (*this)[id].range()).id}};
  std::map<NodeId, Expr> reaches{{id, other.number(1)}};
  Expr differs = other.number(0);
  for (const NodeId later : nodes_) {
    const auto is_changed = [&](NodeId operand) { return changed.contains(operand); };
    if (later > id && std::ranges::any_of(formula[later].operands, is_changed)) {
      const Expr old = (*this)[later], now = changed_by(later, changed, id);
      reaches[later] = passes_through(old, now, reaches);
      changed[later] = now.id;
    }
    if (!changed.contains(later) || !is_observed(later)) continue;
    differs = differs | (reaches[later] & !same((*this)[later], (*this)[changed[later]]));
    changed.erase(later);
    reaches.erase(later);
  }
  return differs;
}

Expr Corners::shows(NodeId id) {
  const Expr value = (*this)[id], one = value.number(1);
  const Expr up = shows(id, value + one);
  return up | shows(id, value - one);
}

void Corners::add_magnitudes(NodeId id, bool as_goals) {
  const Expr value = (*this)[id];
  const Span span = value.node().span;
  const Range& range = span.range;
  // Where the ends of a span may not occur, it is not known which widths do.
  const bool known = as_goals && value.node().tight;
  const auto add_values = [&](std::string name, const Range& values, bool is_extreme) {
    add({.node = id,
         .name = std::move(name),
         .condition = known ? std::optional(value.within(values)) : std::nullopt,
         .steer = steer_into(values),
         .weight = is_extreme || values == only(0) ? 4 : 1,
         .is_extreme = is_extreme});
  };
  add_values("the least value", only(range.min), true);
  add_values("the greatest value", only(range.max), true);
  if (span.contains(0)) add({.node = id, .steer = steer_into(only(0)), .weight = 2});
  std::set<Wide> edges{range.min + span.step, range.max - span.step};
  for (int exponent = 0; exponent <= bit_length(range.largest_magnitude()); ++exponent) {
    const Wide power = power_of_two(exponent);
    const Range positive = intersection({power, 2 * power - 1}, range);
    const Range negative = intersection({-2 * power, -power - 1}, range);
    if (known && !positive.empty())
      add_values(fmt::format("a positive value of {} bits", exponent + 2), positive, false);
    if (known && !negative.empty())
      add_values(fmt::format("a negative value of {} bits", exponent + 2), negative, false);
    edges.insert({power - 1, power, power + 1, -power - 1, -power, -power + 1});
  }
  std::vector<Wide> possible;
  std::ranges::copy_if(edges, std::back_inserter(possible), [&](const Wide& edge) { return span.contains(edge); });
  if (as_goals) {
    for (const Wide& edge : possible) add({.node = id, .steer = steer_into(only(edge))});
  } else if (!possible.empty()) {
    const auto any_edge = [possible](Site& site, const Want&) {
      site.reach(Want::exactly(site.random.pick(possible)));
    };
    add({.node = id, .steer = any_edge, .weight = 8});
  }
}

void Corners::add_differences(NodeId id) {
  const Expr node = (*this)[id], difference = node[0] - node[1], visible = shows(id);
  const auto steer_to = [](const Wide& gap) {
    return [gap](Site& site, const Want&) {
      steer_sum_of_two(site, Want::exactly(gap), true);
      site.lane.missed |= site[0].value() - site[1].value() != gap;
    };
  };
  const std::array names{"the first is one under the second", "both are equal", "the first is one over the second"};
  for (const int gap : {-1, 0, 1}) {
    add({.node = id,
         .name = names.at(gap + 1),
         .condition = difference.is(gap) & visible,
         .steer = steer_to(gap),
         .weight = node.node().axes.k ? 16 : 4});
  }
  const Span span = difference.node().span;
  for (const Wide& end : {span.range.min, span.range.max}) add({.node = id, .steer = steer_to(end), .weight = 4});
  for (int exponent = 1; exponent < bit_length(span.range.largest_magnitude()); ++exponent) {
    for (const Wide& gap : {power_of_two(exponent), -power_of_two(exponent)}) {
      if (span.contains(gap)) add({.node = id, .steer = steer_to(gap)});
    }
  }
}

}  // namespace bitexact
