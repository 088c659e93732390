// Roundings: of a division by a power of two, of any division, and to the digits of a float32.
#include "tb/formula/corners.hpp"
#include "tb/formula/operators/faults.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

bool is_to_nearest(Rounding rule) { return rule >= Rounding::half_up; }

// value / divisor, rounded. A rule sees only the sign, the parity of the integer below and where the rest lies against
// a half, so round_shift() decides on a number of quarters that has the same three.
template <class T>
T round_quotient(const T& value, const T& divisor, Rounding rounding) {
  const T rest = floor_mod(value, divisor), below = (value - rest) / divisor;
  const int quarters = rest == 0 ? 0 : rest * 2 < divisor ? 1 : rest * 2 == divisor ? 2 : 3;
  const T odd = below & 1, stand_in = below < 0 ? odd - 2 : odd;
  return below - stand_in + round_shift<T>(stand_in * 4 + quarters, 2, rounding);
}

// The least value that is rounded to `result` or above.
Wide first_rounded_to(const Wide& result, const Wide& divisor, Rounding rounding) {
  const Wide before = (result - 1) * divisor, half = divisor >> 1;
  for (const Wide& value : {before + 1, before + half, before + half + 1}) {
    if (value > before && round_quotient(value, divisor, rounding) >= result) return value;
  }
  return before + divisor;
}

// Where the dropped part of a value is to lie, in terms of the divisor d.
struct Rest {
  enum class Base { whole, half };
  Base base = Base::half;
  Wide offset{};
  bool is_window = false;        // Anywhere from there to the next whole or half, both left out.
  bool below = false;            // If it cannot be there, then as close below as it can be, not above.
  int sign = 0;                  // Of the value. 0 is either.
  std::optional<int> parity{};   // Of the integer below.
  std::optional<Wide> second{};  // The shift or the divisor.
};

// round(v, shift, RULE) and divide(v, d, RULE). The second operand gives the divisor, which is also called the unit.
class Quotient : public Elementwise<Quotient, 2> {
 public:
  Quotient(OpKind kind, std::string_view name)
      : Elementwise({.kind = kind, .name = name, .arguments = "vvr", .rounds = true}),
        by_shift_(kind == OpKind::round) {}

  template <class T>
  T of(const Node& node, const T& value, const T& second) const {
    if (by_shift_) return round_shift(value, static_cast<int>(second), node.rounding);
    return round_quotient(value, second, node.rounding);
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    const Range &value = operands[0].range, &second = operands[1].range;
    if (by_shift_ && second.max == 0) return operands[0];
    return Span::over({of(node, value.min, value.min < 0 ? second.min : second.max),
                       of(node, value.max, value.max < 0 ? second.max : second.min)});
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    const Range& second = formula[node.operands[1]].span.range;
    if (by_shift_) return objection_to_shift(second);
    return second.min > 0 ? "" : fmt::format("its divisor is {}, and must be positive", second.str());
  }

  int working_bits(const Formula& formula, const Node& node) const override {
    return by_shift_ ? static_cast<int>(formula[node.operands[1]].span.range.max) + 1 : 0;
  }

  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    const Node& second = formula[node.operands[1]];
    return is_a(second, OpKind::constant) && divisor(second.number) == 1 ? std::optional(node.operands[0])
                                                                         : std::nullopt;
  }

  bool hides(Site& site) const override { return magnitude(site[0].value()) * 4 < divisor(site[1].value()); }

  void add_faults(FaultList& list, NodeId id) const override { add_quotient_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    Random& random = site.random;
    const bool follows_rounding = site.lane.formula[site.node.operands[0]].op->signature.rounds;
    if (site.by_one() && ((follows_rounding && divisor(site[1].range.min) > 1) || random.one_in(2))) {
      // A difference of 1 shows only at the edge between two results.
      const Rest::Base edge = is_to_nearest(site.node.rounding) ? Rest::Base::half : Rest::Base::whole;
      return steer_rest(site, want, {.base = edge, .offset = random.between(-1, 1)}, false);
    }
    if (site.leads(0) && !site[1].constant() && !want.has_residue() && !random.one_in(8)) {
      // The operand goes first, and the divisor is then fitted to it.
      const Range all = hull(values_for(site, want.range, divisor(site[1].range.min)),
                             values_for(site, want.range, divisor(site[1].range.max)));
      site.steer(0, {.range = all});
      choose_divisor(site, want, 1);
      return;
    }
    const Wide unit = choose_divisor(site, want, 1);
    Want values{.range = values_for(site, want.range, unit)};
    if (want.has_residue()) {
      const Range one = values_for(site, only(pick(want, Span::over(want.range), random)), unit);
      values = {.range = values.range, .modulus = want.modulus * unit, .residue = one.min, .slack = one.max - one.min};
    }
    site.steer(0, values);
  }

  void add_corners(Corners& corners, NodeId id) const override {
    if (divisor(corners[id][1].range().max) == 1) return;
    const Parts parts = parts_of(corners, id);
    add_ties(corners, id, parts);
    add_single_bits(corners, id, parts);
    add_carries(corners, id, parts);
    if (!by_shift_) add_far_edges(corners, id);
    corners.add_magnitudes(id, false);
  }

 private:
  // What the conditions are made of.
  struct Parts {
    Expr value, unit, below, rest, negative, odd, tie, visible;
  };

  [[nodiscard]] Wide divisor(const Wide& second) const {
    return by_shift_ ? power_of_two(static_cast<int>(second)) : second;
  }

  static Range values_for(Site& site, const Range& results, const Wide& unit) {
    return {first_rounded_to(results.min, unit, site.node.rounding),
            first_rounded_to(results.max + 1, unit, site.node.rounding) - 1};
  }

  // One under which the operand can give a wanted result. The smaller ones lose least, so they are preferred.
  Wide choose_divisor(Site& site, const Want& want, const Wide& least) const {
    if (site[1].constant() && !site.leads(1)) return divisor(site[1].value());
    const Range values = site[0].range;
    const Wide smallest = std::max(least, least_magnitude(values) / (want.range.largest_magnitude() + 1) + 1);
    const Wide largest =
        std::max(smallest, values.largest_magnitude() * 2 / std::max<Wide>(least_magnitude(want.range) * 2 - 1, 1));
    Range seconds = by_shift_
                        ? Range{bit_length(smallest - 1), std::max(bit_length(smallest - 1), bit_length(largest) - 1)}
                        : Range{smallest, largest};
    seconds = confined(seconds, site[1].range);
    if (site[0].constant() && !site.random.one_in(4))
      seconds.max = seconds.nearest(by_shift_ ? seconds.min + 1 : seconds.min * 4);
    return divisor(site.steer(1, {.range = seconds}));
  }

  // A place for the dropped part is a residue of the operand modulo the divisor. So the divisor is chosen first, large
  // enough to have that place. A parity of the result doubles the modulus, and a residue of the result multiplies it.
  void steer_rest(Site& site, const Want& want, const Rest& rest, bool insists) const {
    Random& random = site.random;
    const Wide least = 2 * magnitude(rest.offset) + 2 + (rest.is_window ? 1 : 0);
    const Range of_the_sign = rest.sign < 0 ? Range{want.range.min, 0} : Range{0, want.range.max};
    const Want results = rest.sign == 0 ? want : want.within(confined(of_the_sign, site.own().range));
    if (rest.second) site.insist(1, Want::exactly(*rest.second));
    if (!by_shift_ && rest.base == Rest::Base::half && rest.offset == 0 && !rest.is_window)
      site.steer(1, {.range = site[1].range, .modulus = 2});
    const Wide unit = choose_divisor(site, results, insists ? least : Wide{1});
    Want values{.range = values_for(site, results.range, unit), .modulus = unit, .below = rest.below};
    if (rest.sign != 0)
      values = values.within(
          confined(rest.sign < 0 ? Range{values.range.min, -1} : Range{1, values.range.max}, site[0].range));
    values.modulus = unit;
    values.residue = (rest.base == Rest::Base::half ? unit >> 1 : Wide{0}) + rest.offset;
    if (rest.is_window) values.slack = std::max<Wide>((unit - 1) / 2 - 1, 0);
    if (want.has_residue()) {
      const Wide result = pick(results, Span::over(results.range), random);
      const bool goes_up = round_quotient(result * unit + values.residue, unit, site.node.rounding) > result;
      values.residue += (goes_up ? result - 1 : result) * unit;
      values.modulus = unit * want.modulus;
    } else if (rest.parity) {
      values.residue += unit * *rest.parity;
      values.modulus = unit * 2;
    }
    if (insists) {
      site.insist(0, values);
    } else {
      site.steer(0, values);
    }
  }

  [[nodiscard]] Steer steer_to(const Rest& rest) const {
    return [this, rest](Site& site, const Want& want) { steer_rest(site, want, rest, true); };
  }

  [[nodiscard]] Parts parts_of(Corners& corners, NodeId id) const {
    const Expr result = corners[id], value = result[0], one = result.number(1);
    const Expr unit = by_shift_ ? apply(OpKind::shift_left, {one, result[1]}) : result[1];
    const Expr below = apply(signature.kind, {value, result[1]}, {.rounding = Rounding::floor});
    const Expr whole = by_shift_ ? apply(OpKind::shift_left, {below, result[1]}) : below * unit;
    const Expr rest = by_shift_ ? apply(OpKind::low_bits, {value, result[1]}) : value - whole;
    // Parts are made in order, as a list in braces is.
    return {.value = value,
            .unit = unit,
            .below = below,
            .rest = rest,
            .negative = value < value.number(0),
            .odd = apply(OpKind::low_bits, {below, one}),
            .tie = same(apply(OpKind::shift_left, {rest, one}), unit),
            .visible = corners.shows(id, apply(OpKind::select, {same(result, below), below + one, below}))};
  }

  void add_ties(Corners& corners, NodeId id, const Parts& parts) const {
    const auto add = [&](std::string name, std::optional<Expr> condition, const Rest& rest, int weight) {
      if (condition) condition = *condition & parts.visible;
      corners.add({.node = id,
                   .name = std::move(name),
                   .condition = condition,
                   .steer = steer_to(rest),
                   .weight = weight,
                   .by_one = true});
    };
    const Expr twice = apply(OpKind::shift_left, {parts.rest, parts.rest.number(1)}), inexact = !parts.rest.is(0);
    const Expr under = inexact & (twice < parts.unit), over = parts.unit < twice;
    for (const int sign : {1, -1}) {
      const char* word = sign < 0 ? "negative" : "positive";
      const Expr has_sign = sign < 0 ? parts.negative : !parts.negative, signed_tie = has_sign & parts.tie;
      for (const int parity : {0, 1}) {
        add(fmt::format("a {} tie above an {} integer", word, parity == 0 ? "even" : "odd"),
            signed_tie & parts.odd.is(parity), {.sign = sign, .parity = parity}, 6);
        add({}, {}, {.offset = 1, .sign = sign, .parity = parity}, 3);
        add({}, {}, {.offset = -1, .below = true, .sign = sign, .parity = parity}, 3);
      }
      add(fmt::format("a {} value under a half", word), has_sign & under,
          {.base = Rest::Base::whole, .offset = 1, .is_window = true, .sign = sign}, 2);
      add(fmt::format("a {} value over a half", word), has_sign & over, {.offset = 1, .is_window = true, .sign = sign},
          2);
      for (const int offset : {-1, 0, 1})
        add({}, {}, {.base = Rest::Base::whole, .offset = offset, .below = offset < 0, .sign = sign}, 2);
    }
    constexpr int most_divisors = 256;
    const Expr second = corners[id][1];
    const Range seconds = second.range();
    if (seconds.constant() || seconds.count() > most_divisors) return;
    const bool as_goals = corners.is_first_use(second.id) && second.node().tight;
    for (Wide value = seconds.min; value <= seconds.max; value += 1) {
      const bool is_goal = as_goals && divisor(value) % 2 == 0;
      add(fmt::format("a tie with a {} of {}", by_shift_ ? "shift" : "divisor", value),
          is_goal ? std::optional(second.is(value) & parts.tie) : std::nullopt, {.second = value}, is_goal ? 2 : 0);
    }
  }

  // One dropped bit tips the result, so a design that leaves that bit out of its sticky logic is wrong there.
  void add_single_bits(Corners& corners, NodeId id, const Parts& parts) const {
    const Expr result = corners[id];
    const Rounding rule = result.node().rounding;
    const bool nearest = is_to_nearest(rule);
    const Rest::Base base = nearest ? Rest::Base::half : Rest::Base::whole;
    const int bits =
        std::min(bit_length(divisor(result[1].range().max)), bit_length(parts.value.range().largest_magnitude()) + 1);
    const int sign = rule == Rounding::half_away || rule == Rounding::trunc ? -1 : rule == Rounding::half_zero ? 1 : 0;
    const auto parity = rule == Rounding::half_even || rule == Rounding::odd ? std::optional(0) : std::nullopt;
    for (int bit = 0; bit < bits - (nearest ? 2 : 1); ++bit) {
      const Wide power = power_of_two(bit);
      Corner corner{.node = id,
                    .steer = steer_to({.base = base, .offset = power, .sign = sign, .parity = parity}),
                    .by_one = true};
      // Whether one of the few values at the very top of a wide product occurs is a question of factoring.
      const int width = bit_length(parts.value.range().largest_magnitude());
      const bool is_at_top = width > widest_operand && bit + 4 > width;
      corner.is_rare = is_at_top;
      if (by_shift_ && rule != Rounding::floor && rule != Rounding::half_up && !is_at_top) {
        Expr condition = parts.rest.is(power);
        if (nearest) {
          const Expr beyond = parts.rest - result.number(power);
          const Expr is_lower_bit = result.number(bit + 1) < result[1];
          condition = is_lower_bit & same(apply(OpKind::shift_left, {beyond, result.number(1)}), parts.unit);
        }
        if (sign != 0) condition = condition & parts.negative.is(sign < 0 ? 1 : 0);
        if (parity) condition = condition & parts.odd.is(0);
        corner.name = fmt::format("only bit {} above a {}", bit, nearest ? "half" : "whole");
        corner.condition = condition & parts.visible;
        // A design that rounds magnitudes has its sticky bits on the other side.
        corners.add({.node = id,
                     .steer = steer_to({.base = base, .offset = -power, .below = true, .sign = -1}),
                     .by_one = true});
      }
      corners.add(std::move(corner));
    }
  }

  // A design that multiplies by a reciprocal is furthest off at the largest values, and that shows only at the edge
  // between two results. Each divisor has a reciprocal of its own.
  void add_far_edges(Corners& corners, NodeId id) const {
    constexpr int most_divisors = 1024;
    const Range values = corners[id][0].range(), divisors = corners[id][1].range();
    const auto add = [&](const Range& among, int weight) {
      for (const int sign : {-1, 1}) {
        if ((sign < 0 ? -values.min : values.max) <= 0) continue;
        for (const int side : {-1, 0})
          corners.add({.node = id, .steer = steer_to_far_edge(among, sign, side), .weight = weight});
      }
    };
    add(divisors, 4);
    const Wide last = std::min(divisors.max, divisors.min + most_divisors - 1);
    for (Wide one = divisors.min; one <= last && !divisors.constant(); one += 1) add(only(one), 0);
  }

  // To the first value that has the last result of that sign, or to the value before it.
  [[nodiscard]] static Steer steer_to_far_edge(const Range& divisors, int sign, int side) {
    return [=](Site& site, const Want& want) {
      const Wide unit = site.insist(1, {.range = divisors});
      const Range results = confined(want.range, site.own().range);
      const Wide result = sign < 0 ? results.min + 1 : results.max;
      site.insist(0, Want::exactly(first_rounded_to(result, unit, site.node.rounding) + side));
    };
  }

  // A solver is told what it cannot work out through a division. If the value and the result are multiples of 2^n, so
  // is the gap between the value and the result times the divisor. That gap is less than the divisor.
  [[nodiscard]] Expr went_up_at(Expr result, const Parts& parts) const {
    const Expr went_up = parts.below < result;
    const Span& values = parts.value.node().span;
    if (by_shift_ || values.constant()) return went_up;
    const int zeros = trailing_zeros(gcd(values.step, values.range.min));
    const Expr has_low_bits = apply(OpKind::low_bits, {result, result.number(zeros)});
    const Expr has_room = has_low_bits | (result.number(power_of_two(zeros)) < parts.unit);
    return has_room & went_up;
  }

  // The integer below is on the upper limit of a later node, and the rounding takes it over.
  void add_carries(Corners& corners, NodeId id, const Parts& parts) const {
    if (corners.formula[id].rounding == Rounding::floor) return;
    std::vector<NodeId> carriers{id};
    const auto carries = [&](NodeId operand) { return std::ranges::count(carriers, operand) > 0; };
    for (const NodeId later : corners.nodes()) {
      const Expr node = corners[later];
      if (std::ranges::none_of(node.node().operands, carries)) continue;
      if (is_a(node.node(), {OpKind::line, OpKind::add, OpKind::select, OpKind::max, OpKind::clamp}))
        carriers.push_back(later);
      if (!is_a(node.node(), OpKind::clamp) || !carries(node[0].id)) continue;
      const auto at_limit = [](Site& site, const Want&) { site.insist(0, Want::exactly(site.settle(2) + 1)); };
      const auto going_up = [this](Site& site, const Want& want) {
        const Wide unit = choose_divisor(site, want, 2);
        const Wide result = pick(want, site.own(), site.random);
        const Wide first = first_rounded_to(result, unit, site.node.rounding);
        site.insist(0, {.range = {first, std::max(result * unit - 1, first)}});
      };
      // Where there is a choice between roundings, one condition would not say which of them carried.
      const bool is_only_way =
          std::ranges::none_of(carriers, [&](NodeId one) { return is_a(corners.formula[one], OpKind::select); });
      const Expr went_up = went_up_at(corners[id], parts), one_over = (node[0] - node[2]).is(1);
      corners.add({.node = later,
                   .name = "a rounding that carries over the upper limit",
                   .condition = is_only_way ? std::optional(went_up & one_over) : std::nullopt,
                   .steer = at_limit,
                   .weight = 4,
                   .beyond = id,
                   .steer_beyond = going_up});
    }
  }

  bool by_shift_;
};

// The bits that a shift drops. Only the conditions of goals have it.
class LowBits : public Elementwise<LowBits, 2> {
 public:
  LowBits() : Elementwise({.kind = OpKind::low_bits, .reaches_ends = false}) {}

  template <class T>
  T of(const Node&, const T& value, const T& count) const {
    return value - (value >> static_cast<int>(count) << static_cast<int>(count));
  }

  Span bounds(const Node&, OperandSpans& operands) const {
    const Range& counts = operands[1].range;
    const Wide unit = power_of_two(static_cast<int>(counts.max));
    const Wide step = gcd(gcd(operands[0].step, operands[0].range.min), unit);
    const Wide most = operands[0].range.min >= 0 ? std::min(operands[0].range.max, unit - 1) : unit - 1;
    return Span::over({0, most - most % step}, step);
  }

  int working_bits(const Formula& formula, const Node& node) const override {
    return static_cast<int>(formula[node.operands[1]].span.range.max) + 1;
  }
  void steer(Site&, const Want&) const override {}
  void add_corners(Corners&, NodeId) const override {}
};

class Float32Digits : public Elementwise<Float32Digits, 1> {
 public:
  Float32Digits() : Elementwise({.kind = OpKind::float32, .name = "float32", .arguments = "v", .rounds = true}) {}

  template <class T>
  T of(const Node&, const T& value) const {
    return to_float32_digits(value);
  }
  Span bounds(const Node&, OperandSpans& operands) const {
    return Span::over({to_float32_digits(operands[0].range.min), to_float32_digits(operands[0].range.max)});
  }

  void steer(Site& site, const Want& want) const override {
    const bool is_exact = want.has_residue() || want.range.constant();
    if (!is_exact || site.random.one_in(2)) {
      site.steer(0, want);
      return;
    }
    // Any value within half a step of the wanted one will do, and those at the edge are where designs go wrong.
    const Wide result = pick(want, site.own(), site.random), half = step_at(result) >> 1;
    if (half == 0 || site.random.one_in(2)) {
      const Wide reach = std::max<Wide>(half - 1, 0);
      site.steer(0, {.range = {result - reach, result + reach}});
      return;
    }
    site.steer(0, {.range = {result - 2 * half, result + 2 * half},
                   .modulus = 2 * half,
                   .residue = half + site.random.between(-1, 1),
                   .below = site.random.one_in(2)});
  }

  void add_corners(Corners& corners, NodeId id) const override {
    if (bit_length(corners[id][0].range().largest_magnitude()) <= float32_digits) return;
    const auto near_tie = [](Site& site, const Want& want) {
      const Wide result = to_float32_digits(pick(want, site.own(), site.random)), step = step_at(result);
      const Wide offset = site.random.one_in(2) ? Wide{site.random.between(-1, 1)}
                                                : power_of_two(static_cast<int>(site.random.below(bit_length(step))));
      site.insist(0, {.range = {result - step, result + step}, .modulus = step, .residue = (step >> 1) + offset});
    };
    corners.add({.node = id, .steer = near_tie, .weight = 48, .by_one = true});
  }

 private:
  static Wide step_at(const Wide& value) { return power_of_two(std::max(0, bit_length(value) - float32_digits)); }
};

}  // namespace

Operators rounding_operators() {
  static const Quotient round(OpKind::round, "round"), divide(OpKind::divide, "divide");
  static const LowBits low_bits;
  static const Float32Digits float32;
  return {&round, &divide, &low_bits, &float32};
}

}  // namespace bitexact
