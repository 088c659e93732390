// Limits: the lesser or greater of two values, a clamp, and wrapping to a type.
#include "tb/formula/corners.hpp"
#include "tb/formula/operators/faults.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

// A bound mostly stays as far out as it can, so that it hides nothing.
void steer_bound(Site& site, std::size_t operand, const Wide& value, bool is_upper) {
  const Range& all = site[operand].range;
  const Range outside = is_upper ? Range{all.nearest(value + 1), all.max} : Range{all.min, all.nearest(value - 1)};
  site.steer(operand,
             site.random.one_in(2) ? Want{.range = outside} : Want::exactly(is_upper ? outside.max : outside.min));
}

class Extremum : public Elementwise<Extremum, 2> {
 public:
  Extremum(OpKind kind, std::string_view name)
      : Elementwise({.kind = kind, .name = name, .arguments = "vv"}), greater_(kind == OpKind::max) {}

  template <class T>
  T of(const Node&, const T& a, const T& b) const {
    return greater_ ? std::max(a, b) : std::min(a, b);
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    const Range &a = operands[0].range, &b = operands[1].range;
    return Span::over({of(node, a.min, b.min), of(node, a.max, b.max)});
  }

  // min(max(v, low), high) is a clamp, and has its corners.
  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    const Node& inner = formula[node.operands[0]];
    if (greater_ || !is_a(inner, OpKind::max) || !is_a(formula[inner.operands[1]], OpKind::constant))
      return std::nullopt;
    return formula.add({.op = operator_of(OpKind::clamp),
                        .operands = {inner.operands[0], inner.operands[1], node.operands[1]},
                        .text = node.text});
  }

  void add_faults(FaultList& list, NodeId id) const override { add_extremum_faults(list, id); }

  // The wider operand is the value, and the other its limit. It hides a value that is beyond all that it could be.
  bool hides(Site& site) const override {
    const auto count = [&](std::size_t operand) {
      return site.lane.formula[site.node.operands[operand]].span.range.count();
    };
    const std::size_t value = count(0) < count(1) ? 1 : 0;
    return magnitude(site.own().value() - site[value].value()) >= count(1 - value);
  }

  void steer(Site& site, const Want& want) const override {
    const auto can_give = [&](std::size_t operand) { return !intersection(site[operand].range, want.range).empty(); };
    std::size_t chosen = (site[0].range.count() < site[1].range.count()) != site.random.one_in(8) ? 1 : 0;
    if (!can_give(chosen)) chosen = 1 - chosen;
    if (site.leads(0) || site.leads(1)) chosen = site.leads(1) ? 1 : 0;
    steer_bound(site, 1 - chosen, site.steer(chosen, want), !greater_);
  }

  void add_corners(Corners& corners, NodeId id) const override { corners.add_differences(id); }

 private:
  bool greater_;
};

// The lower limit comes first, so the upper one wins where they cross.
class Clamp : public Elementwise<Clamp, 3> {
 public:
  Clamp() : Elementwise({.kind = OpKind::clamp, .name = "clamp", .arguments = "vvv"}) {}

  template <class T>
  T of(const Node&, const T& value, const T& low, const T& high) const {
    return std::min(std::max(value, low), high);
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    const Range &value = operands[0].range, &low = operands[1].range, &high = operands[2].range;
    return Span::over({of(node, value.min, low.min, high.min), of(node, value.max, low.max, high.max)});
  }

  bool hides(Site& site) const override { return site.own().value() != site[0].value(); }

  void add_faults(FaultList& list, NodeId id) const override { add_clamp_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    for (const std::size_t limit : {1, 2}) {
      if (!site.leads(limit)) continue;
      steer_bound(site, 0, site.steer(limit, want), limit == 2);
      return;
    }
    const Wide value = site.steer(0, want);
    if (want.contains(value)) {
      steer_bound(site, 1, value, false);
      steer_bound(site, 2, value, true);
    } else {
      site.steer(value < want.range.min ? 1 : 2, want);
    }
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Expr value = corners[id][0], visible = corners.shows(id);
    for (const std::size_t side : {1, 2}) {
      const Expr limit = corners[id][side];
      const char* word = side == 1 ? "lower" : "upper";
      const char* one_past = side == 1 ? "one under" : "one over";
      const int outwards = side == 1 ? -1 : 1;
      for (const int step : {-1, 0, 1}) {
        Corner corner{.node = id, .steer = steer_beside(side, step * outwards), .weight = 6};
        if (step >= 0) {
          corner.name = fmt::format("{} the {} limit", step == 0 ? "on" : one_past, word);
          corner.condition = (value - limit).is(step * outwards) & visible;
        }
        corners.add(std::move(corner));
      }
      const auto past = [side](Site& site, const Want& want) {
        steer_bound(site, 0, site.steer(side, want), side == 2);
      };
      corners.add({.node = id,
                   .name = fmt::format("past the {} limit", word),
                   .condition = (side == 1 ? value < limit : limit < value) & visible,
                   .steer = past,
                   .weight = 2});
    }
    add_excess_bits(corners, id, visible);
    const auto inside = [](Site& site, const Want& want) {
      const Wide middle = site.random.between(want.range.min, want.range.max) * 3 / 4;
      const Wide reach = want.range.count() / 8;
      site.reach(site.random.one_in(2) ? want : want.within({middle - reach, middle + reach}));
    };
    corners.add({.node = id,
                 .name = "within the limits",
                 .condition = same(corners[id], value) & visible,
                 .steer = inside,
                 .weight = 4,
                 .is_typical = true});
  }

 private:
  static Steer steer_beside(std::size_t side, int offset) {
    return [=](Site& site, const Want& want) {
      const Want limits = want.within(confined(site[0].range - only(offset), site[side].range));
      const Range& all = site[side].range;
      const Wide limit =
          site.steer(side, site.random.one_in(3) ? limits.within(only(side == 1 ? all.min : all.max)) : limits);
      site.insist(0, Want::exactly(limit + offset));
      steer_bound(site, 3 - side, limit, side == 1);
    };
  }

  // Hardware finds an overflow in the bits above those that it keeps. With one of them alone unlike the sign, a design
  // that leaves that bit out gives the low bits in place of the limit.
  static void add_excess_bits(Corners& corners, NodeId id, Expr visible) {
    const Expr value = corners[id][0];
    const Range range = value.range(), limits = hull(corners[id][1].range(), corners[id][2].range());
    const int kept = limits.signed_bits() - 1;
    const Wide low_bits = power_of_two(kept) - 1;
    for (int bit = kept; bit < range.signed_bits() - 1; ++bit) {
      const Range positive{power_of_two(bit), power_of_two(bit) + low_bits};
      for (const Range& values : {positive, only(-1) - positive}) {
        if (intersection(values, range).empty()) continue;
        // The top of a span that is not tight may be out of reach for reasons that are hard to prove, and whether so
        // few values so far out are products is a question of factoring.
        const bool is_goal =
            bit - kept < widest_operand && (value.node().tight || range.contains(Range{4, 4} * values));
        corners.add({.node = id,
                     .name = fmt::format("a {} value whose only excess bit is {}",
                                         values.min < 0 ? "negative" : "positive", bit),
                     .condition = is_goal ? std::optional(value.within(values) & visible) : std::nullopt,
                     .steer = steer_operand_into(0, values),
                     .weight = 2,
                     .is_rare = !is_goal});
      }
    }
  }
};

class Wrap : public Elementwise<Wrap, 1> {
 public:
  Wrap() : Elementwise({.kind = OpKind::wrap, .name = "wrap", .arguments = "vt", .reaches_ends = false}) {}

  template <class T>
  T of(const Node& node, const T& value) const {
    const T count = T{1} << node.type.bits, least = node.type.is_signed ? T{0} - (count >> 1) : T{0};
    return least + ((value - least) & (count - 1));
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    Range type = node.type.range();
    return type.contains(operands[0].range) ? operands[0] : Span::over(std::move(type));
  }

  int working_bits(const Formula&, const Node& node) const override { return node.type.bits + 1; }

  void add_faults(FaultList& list, NodeId id) const override { add_wrap_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    const Range values = site[0].range;
    const Wide count = power_of_two(site.node.type.bits);
    const Range turns{ceil_div(values.min - want.range.max, count), floor_div(values.max - want.range.min, count)};
    if (turns.empty() || (site.leads(0) && !want.has_residue() && want.range.count() == count)) {
      site.settle(0);
    } else if (want.has_residue() || site.random.one_in(2)) {
      site.steer(0, want.plus(count * any_of(turns, site.random)));
    } else {
      site.steer(0, {.range = values, .modulus = count, .residue = want.range.min, .slack = want.range.count() - 1});
    }
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Expr value = corners[id][0];
    const Range type = corners.formula[id].type.range();
    for (const Wide& edge : {type.min - 1, type.min, type.max, type.max + 1}) {
      corners.add({.node = id,
                   .name = "of " + edge.str(),
                   .condition = value.is(edge),
                   .steer = steer_operand_into(0, only(edge)),
                   .weight = 4});
    }
  }
};

}  // namespace

Operators limit_operators() {
  static const Extremum min(OpKind::min, "min"), max(OpKind::max, "max");
  static const Clamp clamp;
  static const Wrap wrap;
  return {&min, &max, &clamp, &wrap};
}

}  // namespace bitexact
