// Exact arithmetic: sums, differences, products, left shifts, magnitudes and leading zeros.
#include "tb/formula/corners.hpp"
#include "tb/formula/divisors.hpp"
#include "tb/formula/operators/faults.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

bool is_number(const Formula& formula, NodeId id, int number) {
  return is_a(formula[id], OpKind::constant) && formula[id].number == number;
}

// The values that `factor` multiplies into a wanted one.
Want divided(const Want& want, const Wide& factor, const Span& other, Random& random) {
  if (factor == 0) return {.range = other.range};
  if (want.has_residue()) return Want::exactly(pick(want, Span::of(factor) * other, random) / factor);
  const Range sizes = factor > 0 ? want.range : want.negated().range;
  const Range quotients{ceil_div(sizes.min, magnitude(factor)), floor_div(sizes.max, magnitude(factor))};
  return quotients.empty() ? Want::exactly(random.one_in(2) ? quotients.min : quotients.max) : Want{.range = quotients};
}

// 0 if the value is wanted. A step outside the range counts for more than any miss of the residue.
Wide error_of(const Wide& value, const Want& want) {
  if (want.contains(value)) return {};
  return magnitude(want.range.nearest(value) - value) * want.modulus + want.excess(value);
}

// The magnitudes of the range's values below 0, and of those above. Either may be empty.
std::array<Range, 2> sizes_by_sign(const Range& range) {
  return {Range{range.max < 0 ? -range.max : 1, -range.min}, Range{range.min > 0 ? range.min : 1, range.max}};
}

// The values of `own` that some value of `other` multiplies into `product`: those below 0 and those above, as far as
// there are any.
std::vector<Range> factors_of(const Range& product, const Range& own, const Range& other) {
  const std::array<Range, 2> products = sizes_by_sign(product), owns = sizes_by_sign(own),
                             others = sizes_by_sign(other);
  std::vector<Range> found;
  for (const bool own_is_positive : {false, true}) {
    const Range& sizes = owns[own_is_positive];
    std::optional<Range> all;
    for (const bool other_is_positive : {false, true}) {
      const Range &wanted = products[own_is_positive == other_is_positive], &factor = others[other_is_positive];
      if (sizes.empty() || wanted.empty() || factor.empty()) continue;
      Range fitting = intersection({ceil_div(wanted.min, factor.max), wanted.max / factor.min}, sizes);
      if (!fitting.empty()) all = all ? hull(*all, fitting) : std::move(fitting);
    }
    if (all) found.push_back(own_is_positive ? std::move(*all) : Range{-all->max, -all->min});
  }
  return found;
}

class AddOrSubtract : public Elementwise<AddOrSubtract, 2> {
 public:
  explicit AddOrSubtract(OpKind kind) : Elementwise({.kind = kind}), subtracts_(kind == OpKind::subtract) {}

  void add_faults(FaultList& list, NodeId id) const override { add_addition_faults(list, id); }

  template <class T>
  T of(const Node&, const T& a, const T& b) const {
    return subtracts_ ? a - b : a + b;
  }
  Span bounds(const Node&, OperandSpans& operands) const {
    return subtracts_ ? operands[0] - operands[1] : operands[0] + operands[1];
  }
  void steer(Site& site, const Want& want) const override { steer_sum_of_two(site, want, subtracts_); }
  void add_corners(Corners& corners, NodeId id) const override { corners.add_magnitudes(id, false); }

  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    if (is_number(formula, node.operands[1], 0)) return node.operands[0];
    return !subtracts_ && is_number(formula, node.operands[0], 0) ? std::optional(node.operands[1]) : std::nullopt;
  }

 private:
  bool subtracts_;
};

class Multiply : public Elementwise<Multiply, 2> {
 public:
  Multiply() : Elementwise({.kind = OpKind::multiply}) {}

  template <class T>
  T of(const Node&, const T& a, const T& b) const {
    return a * b;
  }

  Span bounds(const Node& node, OperandSpans& operands) const {
    if (node.operands[0] != node.operands[1]) return operands[0] * operands[1];
    const Wide least = least_magnitude(operands[0].range), greatest = operands[0].range.largest_magnitude();
    return Span::over({least * least, greatest * greatest});
  }

  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    if (is_number(formula, node.operands[1], 1)) return node.operands[0];
    return is_number(formula, node.operands[0], 1) ? std::optional(node.operands[1]) : std::nullopt;
  }

  void add_faults(FaultList& list, NodeId id) const override { add_product_faults(list, id); }

  // With one factor fixed, the other follows from a congruence. So factors of the kinds that often leave it a solution
  // are tried in numbers alone, and only the best is asked of the operand.
  void steer(Site& site, const Want& given) const override {
    if (site.node.operands[0] == site.node.operands[1]) return steer_square(site, given);
    // Where few values have the residue, it is better to take one and factor it.
    const bool is_rare = given.has_residue() && given.slack == 0 && given.range.count() < given.modulus * 4;
    const Want want = is_rare && !site[0].constant() && !site[1].constant() && site.random.one_in(2)
                          ? Want::exactly(pick(given, site.own(), site.random))
                          : given;
    std::size_t first = site.first_of_two();
    Want wanted{.range = site[first].range};
    if (site.leads(first)) {
      const std::vector<Range> sides = factors_of(want.range, wanted.range, site[1 - first].range);
      if (!sides.empty()) wanted.range = hull(sides.front(), sides.back());
      if (want.range.contains(0)) wanted.range = hull(wanted.range, only(0));
      if (site[1 - first].constant()) wanted = divided(want, site[1 - first].value(), site[first], site.random);
    } else if (!site[first].constant()) {
      wanted = Want::exactly(best_factor(site, want, first));
    }
    const Wide factor = site.steer(first, wanted);
    site.steer(1 - first, divided(want, factor, site[1 - first], site.random));
  }

  void add_corners(Corners& corners, NodeId id) const override {
    corners.add_magnitudes(id, false);
    const Expr a = corners[id][0], b = corners[id][1];
    if (a.node().span.constant() || b.node().span.constant() || a.id == b.id) return;
    const std::vector<Wide> of_a = corner_values(a.node().span), of_b = corner_values(b.node().span);
    const bool independent = corners.formula[id].tight;
    for (std::size_t i = 0; i < of_a.size(); ++i) {
      for (std::size_t j = 0; j < of_b.size(); ++j) {
        Corner corner{.node = id, .steer = steer_to_pair(of_a[i], of_b[j])};
        if (i < 2 && j < 2) {
          corner.name = fmt::format("{} times {}", of_a[i], of_b[j]);
          corner.weight = 4;
          const Expr has_a = a.is(of_a[i]);
          if (independent) corner.condition = has_a & b.is(of_b[j]);
        }
        corners.add(std::move(corner));
      }
    }
    for (const Wide& one : single_bits(a.node().span)) {
      for (const Wide& other : single_bits(b.node().span))
        corners.add({.node = id, .steer = steer_to_pair(one, other), .weight = 0});
    }
  }

 private:
  static void steer_square(Site& site, const Want& want) {
    const Wide square = pick(want, site.own(), site.random);
    Wide root;
    for (int bit = bit_length(square) / 2; bit >= 0; --bit) {
      const Wide trial = root + power_of_two(bit);
      if (trial * trial <= square) root = trial;
    }
    const Range& range = site[0].range;
    const bool negative = !range.contains(root) || (range.contains(-root) && site.random.one_in(2));
    site.steer(0,
               site.leads(0) && !want.range.constant() ? Want{.range = range} : Want::exactly(negative ? -root : root));
  }

  // A divisor of `product` about as large as `near`: one of its small odd ones, or what is left without that, times
  // 2^n.
  static Wide divisor_of(const Wide& product, const Wide& near, Random& random) {
    const int twos = trailing_zeros(product);
    const Wide odd = magnitude(product) >> twos;
    int small_primes = random.between(1, 255);
    small_primes *= random.between(1, 255);
    small_primes *= random.pick({1, 3 * 5 * 7, 3 * 5 * 7 * 11});
    Wide part = gcd(odd, small_primes);
    if (random.one_in(2)) part = odd / part;
    return part << std::clamp(bit_length(near) - bit_length(part), 0, twos);
  }

  static Wide some_factor(const Range& side, const Want& want, const Span& products, Random& random) {
    const Range sizes{least_magnitude(side), side.largest_magnitude()};
    Wide size = random.one_in(2) ? of_any_size(sizes, random) : random.between(sizes.min, sizes.max);
    const bool exact = want.has_residue() || want.range.count() < sizes.max;
    const std::uint64_t style = random.below(exact ? 8 : 24);
    if (style < 3) {
      // Few bits set, since only those give exact ties. One low bit more puts products just beside them.
      const int zeros = std::max(0, bit_length(size) - 1 - static_cast<int>(random.below(random.one_in(2) ? 3 : 8)));
      size = size >> zeros << zeros;
      if (size < sizes.min) size += power_of_two(zeros);
      if (style == 0) {
        const int sign = random.pick({-1, 1});
        size += power_of_two(static_cast<int>(random.below(zeros + 1))) * sign;
      }
    } else if (style < 5) {
      const Wide product = pick(want, products, random);
      if (product != 0) size = divisor_of(product, size, random);
    } else if (style == 5) {
      size = sizes.min + random.below(random.one_in(2) ? 2 : 64);
    }
    return side.min < 0 ? -sizes.nearest(size) : sizes.nearest(size);
  }

  // Of a few factors, the one that leaves a product nearest to the wanted ones. It may change which operand is `first`.
  static Wide best_factor(Site& site, const Want& want, std::size_t& first) {
    constexpr int tries = 10;
    Random& random = site.random;
    const bool may_swap = !site.leads(0) && !site.leads(1);
    std::optional<Wide> best, least_error;
    std::size_t operand = first;
    for (int attempt = 0; attempt < tries && least_error != 0; ++attempt) {
      if (may_swap && attempt > 0) operand = 1 - operand;
      const Span &own = site[operand], &other = site[1 - operand];
      const std::vector<Range> sides = factors_of(want.range, own.range, other.range);
      Wide factor =
          sides.empty() ? any_of(own.range, random) : some_factor(random.pick(sides), want, site.own(), random);
      if (want.range == only(0) && own.contains(0) && random.one_in(2)) factor = 0;
      if (own.step > 1) factor = pick(Want::exactly(factor), own, random);
      const Wide product = pick(want, Span::of(factor) * other, random);
      const Wide error = error_of(product, want);
      if (least_error && error >= *least_error) continue;
      best = factor;
      least_error = error;
      first = operand;
    }
    if (least_error == 0 || !site.lane.is_thorough || site[1 - first].constant()) return *best;
    return by_factoring(site, want, first).value_or(*best);
  }

  static std::optional<Wide> by_factoring(Site& site, const Want& want, std::size_t first) {
    constexpr int tries = 3;
    for (int attempt = 0; attempt < tries; ++attempt) {
      const Wide product = pick(want, site.own(), site.random);
      const std::vector<Range> sides = factors_of(only(product), site[first].range, site[1 - first].range);
      if (sides.empty() || !want.contains(product)) continue;
      const Range side = site.random.pick(sides);
      const Range sizes{least_magnitude(side), side.largest_magnitude()};
      if (const std::optional<Wide> size = divisor_within(magnitude(product), sizes, site.random))
        return side.min < 0 ? -*size : *size;
    }
    return std::nullopt;
  }

  // The ends come first.
  static std::vector<Wide> corner_values(const Span& span) {
    std::vector<Wide> values{span.range.min, span.range.max};
    for (const Wide& value : {span.range.min + span.step, span.range.max - span.step, -span.step, Wide{0}, span.step}) {
      if (span.contains(value) && std::ranges::count(values, value) == 0) values.push_back(value);
    }
    return values;
  }

  static std::vector<Wide> single_bits(const Span& span) {
    constexpr int most_bits = 64;
    std::vector<Wide> values;
    for (int bit = 0; bit < std::min(most_bits, bit_length(span.range.largest_magnitude())); ++bit) {
      if (span.contains(power_of_two(bit))) values.push_back(power_of_two(bit));
    }
    if (span.range.min < 0) values.push_back(span.range.min);
    return values;
  }

  static Steer steer_to_pair(const Wide& a, const Wide& b) {
    return [a, b](Site& site, const Want&) {
      site.insist(0, Want::exactly(a));
      site.insist(1, Want::exactly(b));
    };
  }
};

class ShiftLeft : public Elementwise<ShiftLeft, 2> {
 public:
  ShiftLeft() : Elementwise({.kind = OpKind::shift_left}) {}

  template <class T>
  T of(const Node&, const T& value, const T& places) const {
    return value << static_cast<int>(places);
  }

  Span bounds(const Node&, OperandSpans& operands) const {
    const Range& places = operands[1].range;
    const Wide least = power_of_two(static_cast<int>(places.min));
    return operands[0] * Span::over({least, power_of_two(static_cast<int>(places.max))}, least);
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    return objection_to_shift(formula[node.operands[1]].span.range);
  }
  int working_bits(const Formula& formula, const Node& node) const override {
    return static_cast<int>(formula[node.operands[1]].span.range.max);
  }
  std::optional<NodeId> simplified(Formula& formula, const Node& node) const override {
    return is_number(formula, node.operands[1], 0) ? std::optional(node.operands[0]) : std::nullopt;
  }

  void steer(Site& site, const Want& want) const override {
    const int fewest = bit_length(want.range.nearest(0)) - bit_length(site[0].range.largest_magnitude());
    const int most = bit_length(want.range.largest_magnitude()) - bit_length(site[0].range.nearest(0));
    const Wide places = site.steer(1, {.range = {std::min(fewest, most), most}});
    site.steer(0, divided(want, power_of_two(static_cast<int>(places)), site[0], site.random));
  }

  void add_corners(Corners& corners, NodeId id) const override {
    corners.add_magnitudes(id, false);
    const Range places = corners[id][1].range();
    for (Wide count = places.min; count <= places.max && !places.constant(); count += 1) {
      const auto steer = [count](Site& site, const Want& want) {
        site.insist(1, Want::exactly(count));
        site.reach(want);
      };
      corners.add({.node = id, .steer = steer, .weight = 2});
    }
  }
};

class Abs : public Elementwise<Abs, 1> {
 public:
  Abs() : Elementwise({.kind = OpKind::abs, .name = "abs", .arguments = "v"}) {}

  template <class T>
  T of(const Node&, const T& value) const {
    return magnitude(value);
  }
  Span bounds(const Node&, OperandSpans& operands) const {
    return Span::over({least_magnitude(operands[0].range), operands[0].range.largest_magnitude()});
  }

  void steer(Site& site, const Want& want) const override {
    const Range& range = site[0].range;
    const bool negative = range.max < want.range.min || (range.min <= -want.range.min && site.random.one_in(2));
    site.steer(0, negative ? want.negated() : want);
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Expr value = corners[id][0], visible = corners.shows(id);
    for (const Wide& edge : {Wide{-1}, Wide{0}, Wide{1}, value.range().min, value.range().max}) {
      const bool is_known = magnitude(edge) <= 1 || value.node().tight;
      corners.add({.node = id,
                   .name = "of " + edge.str(),
                   .condition = is_known ? std::optional(value.is(edge) & visible) : std::nullopt,
                   .steer = steer_operand_into(0, only(edge)),
                   .weight = 4});
    }
  }
};

// leading_zeros(v, TYPE): how many of the type's bits lie above the highest 1 of v.
class LeadingZeros : public Elementwise<LeadingZeros, 1> {
 public:
  LeadingZeros() : Elementwise({.kind = OpKind::leading_zeros, .name = "leading_zeros", .arguments = "vt"}) {}

  template <class T>
  T of(const Node& node, const T& value) const {
    return node.type.bits - bit_length(value);
  }
  Span bounds(const Node& node, OperandSpans& operands) const {
    return Span::over({of(node, operands[0].range.max), of(node, operands[0].range.min)});
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    const Range &values = formula[node.operands[0]].span.range, all{0, power_of_two(node.type.bits) - 1};
    return all.contains(values) ? ""
                                : fmt::format("its operand is {}, and must stay within {}", values.str(), all.str());
  }

  void steer(Site& site, const Want& want) const override {
    const Wide above = power_of_two(site.node.type.bits - static_cast<int>(pick(want, site.own(), site.random)));
    site.steer(0, {.range = {above / 2, above - 1}});
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Expr count = corners[id], visible = corners.shows(id);
    for (Wide zeros = count.range().min; zeros <= count.range().max; zeros += 1) {
      corners.add({.node = id,
                   .name = "a count of " + zeros.str(),
                   .condition = count.is(zeros) & visible,
                   .steer = steer_into(only(zeros)),
                   .weight = 4});
    }
  }
};

}  // namespace

Operators arithmetic_operators() {
  static const AddOrSubtract add(OpKind::add), subtract(OpKind::subtract);
  static const Multiply multiply;
  static const ShiftLeft shift_left;
  static const Abs abs;
  static const LeadingZeros leading_zeros;
  return {&add, &subtract, &multiply, &shift_left, &abs, &leading_zeros};
}

}  // namespace bitexact
