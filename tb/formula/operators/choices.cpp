// Comparisons, the choice between two values, and an entry of a table.
#include "tb/formula/corners.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

// The other comparisons are one of these two, with its operands swapped or its result taken from 1.
class Compare : public Elementwise<Compare, 2> {
 public:
  explicit Compare(OpKind kind)
      : Elementwise({.kind = kind, .reaches_ends = kind == OpKind::less}), equal_(kind == OpKind::equal) {}

  template <class T>
  T of(const Node&, const T& a, const T& b) const {
    return (equal_ ? a == b : a < b) ? 1 : 0;
  }

  Span bounds(const Node&, OperandSpans& operands) const {
    const Span difference = operands[0] - operands[1];
    if (equal_) return Span::over({0, difference.contains(0) ? 1 : 0});
    return Span::over({difference.range.max < 0 ? 1 : 0, difference.range.min < 0 ? 1 : 0});
  }

  void add_faults(FaultList& list, NodeId id) const override { add_comparison_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    Random& random = site.random;
    const bool holds = pick(want, site.own(), random) != 0;
    const Range all = site[0].range - site[1].range;
    // A list of choices is in order, so one that is not this one is a later one.
    const bool goes_on = is_choice(site.lane.formula, site.node.operands[0]) && all.max > 0;
    const bool under = equal_ ? all.max <= 0 || (all.min < 0 && !goes_on && random.one_in(2)) : holds;
    Range gaps = under ? Range{std::min<Wide>(all.min, -1), -1} : Range{equal_ ? 1 : 0, std::max<Wide>(all.max, 1)};
    // A change to an operand shows only at the edge.
    if (site.leads(0) || site.leads(1) || (!equal_ && random.one_in(4))) gaps = only(gaps.nearest(0));
    if (equal_ && holds) gaps = only(0);
    steer_sum_of_two(site, {.range = gaps}, true);
  }

  void add_corners(Corners& corners, NodeId id) const override {
    if (!is_choice(corners.formula, corners[id][0].id)) corners.add_differences(id);
  }

 private:
  bool equal_;
};

class Select : public Elementwise<Select, 3> {
 public:
  Select() : Elementwise({.kind = OpKind::select}) {}

  template <class T>
  T of(const Node&, const T& condition, const T& then, const T& otherwise) const {
    return condition != 0 ? then : otherwise;
  }

  Span span(const Node&, OperandSpans& operands) const override {
    if (!operands[0].range.contains(0)) return operands[1];
    return operands[0].constant() ? operands[2] : hull(operands[1], operands[2]);
  }
  Span bounds(const Node& node, OperandSpans& operands) const { return span(node, operands); }

  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    const Node& condition = formula[node.operands[0]];
    if (!is_a(condition, OpKind::constant)) return std::nullopt;
    const NodeId chosen = node.operands[condition.number != 0 ? 1 : 2];
    // The result has the axes of both sides.
    const Axes both = formula[node.operands[1]].axes | formula[node.operands[2]].axes;
    return formula[chosen].axes == both ? std::optional(chosen) : std::nullopt;
  }

  void add_faults(FaultList& list, NodeId id) const override { add_select_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    std::size_t side = site.leads(1) ? 1 : 2;
    if (site.leads(0)) {
      side = site.settle(0) != 0 ? 1 : 2;
    } else if (!site.leads(1) && !site.leads(2)) {
      // A chain of choices is a list, so each of its ends is given the same chance.
      side = site.random.below(ends(site, 1) + ends(site, 2)) < ends(site, 1) ? 1 : 2;
      if (!site[0].constant() && intersection(site[side].range, want.range).empty()) side = 3 - side;
    }
    // The conditions of a list may all be on one input, so the one that is to hold goes first.
    if (side == 2 && !site[0].constant() && is_a(site.lane.formula[site.node.operands[2]], OpKind::select)) {
      site.steer(2, want);
      site.lane.hidden |= steer_condition(site, false) != 0 && site.leads(2);
      return;
    }
    const Wide condition = steer_condition(site, side == 1);
    site.lane.hidden |= site.leads(side) && (condition != 0) != (side == 1);
    site.steer(condition != 0 ? 1 : 2, want);
  }

  void add_corners(Corners& corners, NodeId id) const override {
    for (const bool holds : {true, false}) {
      const auto steer = [holds](Site& site, const Want& want) {
        site.lane.missed |= (steer_condition(site, holds) != 0) != holds;
        site.reach(want);
      };
      corners.add({.node = id, .steer = steer, .weight = 2});
    }
  }

 private:
  // How many values the chain of choices at this operand chooses from.
  static std::size_t ends(Site& site, std::size_t operand) {
    std::size_t count = 1;
    const Formula& formula = site.lane.formula;
    for (NodeId id = site.node.operands[operand]; is_a(formula[id], OpKind::select); id = formula[id].operands[2])
      ++count;
    return count;
  }

  static Wide steer_condition(Site& site, bool holds) {
    const Range all = site[0].range;
    if (all.constant()) return all.min;
    const bool negative = all.max <= 0 || (all.min < 0 && site.random.one_in(2));
    const Range not_zero = negative ? Range{all.min, -1} : Range{1, all.max};
    return site.steer(0, {.range = holds ? not_zero : only(0)});
  }
};

// The node's `input` is the table.
class Lookup : public Elementwise<Lookup, 1> {
 public:
  Lookup() : Elementwise({.kind = OpKind::lookup, .reaches_ends = false}) {}

  template <class T>
  T of(const Node& node, const T& index) const {
    return static_cast<T>((*node.table)[static_cast<std::size_t>(index)]);
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    const Range& indices = operands[0].range;
    const auto [least, greatest] =
        std::minmax_element(node.table->begin() + static_cast<std::ptrdiff_t>(indices.min),
                            node.table->begin() + static_cast<std::ptrdiff_t>(indices.max) + 1);
    return Span::over({*least, *greatest});
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    return objection_to_index(formula[node.operands[0]].span.range, node.table->size());
  }

  void steer(Site& site, const Want& want) const override {
    const auto first = static_cast<std::size_t>(site[0].range.min);
    const auto count = static_cast<std::size_t>(site[0].range.count());
    const std::vector<Wide>& table = *site.node.table;
    if (site.leads(0) && !want.has_residue() && want.range.contains(site.own().range)) {
      site.settle(0);
      return;
    }
    const std::size_t start = site.random.below(count);
    std::size_t step = 0;
    while (step < count && !want.contains(table[first + (start + step) % count])) ++step;
    site.steer(0, Want::exactly(first + (start + step) % count));
  }

  void add_corners(Corners& corners, NodeId id) const override {
    constexpr int most_goals = 1024;
    const Expr index = corners[id][0], visible = corners.shows(id);
    const Range indices = index.range();
    for (Wide entry = indices.min; entry <= indices.max; entry += 1) {
      corners.add({.node = id,
                   .name = "entry " + entry.str(),
                   .condition = indices.count() <= most_goals ? std::optional(index.is(entry) & visible) : std::nullopt,
                   .steer = steer_operand_into(0, only(entry))});
    }
  }
};

}  // namespace

Operators choice_operators() {
  static const Compare less(OpKind::less), equal(OpKind::equal);
  static const Select select;
  static const Lookup lookup;
  return {&less, &equal, &select, &lookup};
}

}  // namespace bitexact
