#include "tb/stimulus/target_sum.hpp"

#include "tb/stimulus/residue.hpp"

namespace bitexact {
namespace {

// With a positive multiplier and a shift that is not negative; sum_for() reduces the other cases to this.
class SumSolver {
 public:
  SumSolver(const Aim& aim, const Conversion<>& how, Range reach, Random& random)
      : aim_(aim),
        how_(how),
        reach_(std::move(reach)),
        random_(random),
        unit_(power_of_two(how.shift)),
        half_(unit_ >> 1) {}

  std::optional<Wide> solve() {
    auto sum = is_on_fraction(aim_.target) ? on_fraction() : on_output();
    return sum && reach_.contains(*sum) ? sum : std::nullopt;
  }

 private:
  // The sums of the wanted sign whose output shows the rounding, whichever way that goes.
  [[nodiscard]] Range telling_sums() const {
    Range sums = intersection(reach_, aim_.negative ? Range{reach_.min, -1} : Range{1, reach_.max});
    const bool unlimited = how_.overflow == Overflow::wrap && !how_.relu && how_.clamp_min == how_.out_min &&
                           how_.clamp_max == how_.out_max;
    if ((unlimited && random_.one_in(2)) || random_.one_in(12)) return sums;
    return intersection(sums, {ceil_div((lower_limit(how_) - how_.zero_point) << how_.shift, how_.multiplier),
                               floor_div((upper_limit(how_) - how_.zero_point) << how_.shift, how_.multiplier)});
  }

  [[nodiscard]] std::optional<Wide> wanted_rest() const {
    const Wide first_half = power_of_two(first_rounding_shift - 1);
    const bool twice = how_.shift > first_rounding_shift;
    const auto a_bit = [&] { return power_of_two(static_cast<int>(random_.below(how_.shift))); };
    switch (aim_.target) {
      case Target::whole: return 0;
      case Target::under_half_of_first: return twice ? std::optional(half_ - first_half) : std::nullopt;
      case Target::over_half_of_first: return twice ? std::optional(half_ + first_half) : std::nullopt;
      case Target::half_and_a_bit: return half_ + a_bit();
      case Target::half_less_a_bit: return half_ - a_bit();
      case Target::whole_and_a_bit: return a_bit();
      default: return half_;
    }
  }

  std::optional<Wide> on_fraction() {
    const Range sums = telling_sums();
    if (how_.shift == 0 || sums.empty()) return std::nullopt;
    if (aim_.target == Target::float_edge) return on_float_edge(sums);
    const auto rest = wanted_rest();
    if (!rest) return std::nullopt;
    // One bit more of the product fixes the parity of the integer part.
    const Wide modulus = aim_.detail ? unit_ * 2 : unit_, target = *rest + unit_ * aim_.detail.value_or(0) + aim_.side;
    const auto closest = [&](const Range& range) {
      return aim_.side < 0 ? closest_above(-how_.multiplier, -target, modulus, range)
                           : closest_above(how_.multiplier, target, modulus, range);
    };
    // Where many sums are equally good, a random start picks among them.
    const Closest overall = closest(sums), later = closest({of_any_size(sums, random_), sums.max});
    const bool takes_any_bit = aim_.target >= Target::half_and_a_bit;
    if (aim_.side == 0 && overall.excess != 0 && !takes_any_bit) return std::nullopt;
    if (overall.excess >= half_ && overall.excess != 0) return std::nullopt;
    return (later.excess == overall.excess ? later.at : overall.at) + aim_.step;
  }

  // Either the sum or the product is where rounding it to 24 bits just moves it onto the tie, or just does not.
  Wide on_float_edge(const Range& sums) {
    const Wide start = random_.between(sums.min, sums.max);
    const Wide tie = ((start * how_.multiplier) >> how_.shift << how_.shift) + half_;
    const auto half_step = [&](const Wide& value) {
      return power_of_two(std::max(0, bit_length(value) - float32_digits - 1)) * random_.pick({-1, 1});
    };
    if (random_.one_in(2)) return floor_div(tie + half_step(tie), how_.multiplier) + aim_.side;
    const Wide sum = floor_div(tie, how_.multiplier);
    return sum + half_step(sum) + aim_.side;
  }

  std::optional<Wide> on_output() {
    const auto signed_power = [&](const Wide& largest) {
      const Wide power = power_of_two(static_cast<int>(random_.below(bit_length(largest) + 1)));
      return aim_.negative ? -power : power;
    };
    const Wide largest_product = reach_.largest_magnitude() * how_.multiplier;
    if (aim_.target == Target::power_of_product)
      return floor_div(signed_power(largest_product), how_.multiplier) + random_.between(-1, 1);
    Wide pre_clip = how_.zero_point;
    if (aim_.target == Target::lower_limit) pre_clip = lower_limit(how_);
    if (aim_.target == Target::upper_limit) pre_clip = upper_limit(how_);
    if (aim_.target == Target::type_limit) pre_clip = aim_.negative ? how_.out_min : how_.out_max;
    if (aim_.target == Target::zero_point && random_.one_in(2)) pre_clip = 0;
    if (aim_.target == Target::power_of_output)
      pre_clip = signed_power(largest_product >> how_.shift) + (random_.one_in(2) ? how_.zero_point : 0);
    const Wide product = ((pre_clip + aim_.step - how_.zero_point) << how_.shift) + half_ * aim_.side;
    return random_.one_in(2) ? ceil_div(product, how_.multiplier) : floor_div(product, how_.multiplier);
  }

  const Aim& aim_;
  const Conversion<>& how_;
  Range reach_;
  Random& random_;
  Wide unit_, half_;
};

}  // namespace

std::optional<Wide> sum_for(const Aim& aim, const Conversion<>& how, const Range& reach, Random& random) {
  if (how.multiplier == 0 || reach.empty()) return std::nullopt;
  Conversion<> plain = how;
  if (how.recipe == Recipe::float32) plain.multiplier = to_float32_digits(how.multiplier);
  plain.multiplier = magnitude(plain.multiplier) << std::max(0, -how.shift);
  plain.shift = std::max(0, how.shift);
  if (how.multiplier > 0) return SumSolver(aim, plain, reach, random).solve();
  const auto sum = SumSolver(aim, plain, {-reach.max, -reach.min}, random).solve();
  return sum ? std::optional(-*sum) : std::nullopt;
}

Wide of_any_size(const Range& range, Random& random) {
  const int least = range.contains(0) ? 0 : bit_length(std::min(magnitude(range.min), magnitude(range.max)));
  const Wide reach = power_of_two(random.between(least, bit_length(range.largest_magnitude())));
  return random.between(std::max(range.min, -reach), std::min(range.max, reach));
}

}  // namespace bitexact
