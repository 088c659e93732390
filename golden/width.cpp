#include "golden/width.hpp"

namespace bitexact {

SumWidth sum_width(const Range& terms, const Range& x, const Range& w, const Range& bias) {
  return {.bound = terms.max * x.largest_magnitude() * w.largest_magnitude() + bias.largest_magnitude(),
          .sums = bias + terms * (x * w)};
}

Range sums_with_weights(const Range& x, std::span<const std::int64_t> weights, const Wide& bias) {
  Int128 positive = 0, negative = 0;
  for (const std::int64_t weight : weights) (weight > 0 ? positive : negative) += weight;
  return Range{bias, bias} + x * Range{positive, positive} + x * Range{negative, negative};
}

SumWidth sum_width(const Contract& contract) {
  if (!contract.multiplies) {
    const Range sums = contract[Key::acc].range + contract[Key::bias].range;
    return {sums.largest_magnitude(), sums};
  }
  return sum_width(contract[Key::terms].range, contract[Key::x].range - contract[Key::x_zero].range,
                   contract[Key::w].range - contract[Key::w_zero].range, contract[Key::bias].range);
}

Range raw_range(const Contract& contract) {
  const Range sums = sum_width(contract).sums;
  const Range& acc = contract[Key::acc].range;
  if (!contract.multiplies || acc.contains(sums)) return sums;
  return contract[Key::acc_overflow].allows(static_cast<int>(AccOverflow::never)) ? hull(sums, acc) : acc;
}

Range pre_clip_range(const Contract& contract, const Range& raw) {
  // Rounding to float32 never passes the next power of two, so such a factor is widened to that.
  const bool floats = contract[Key::recipe].allows(static_cast<int>(Recipe::float32));
  const auto widened = [&](const Range& factor) -> Range {
    const auto outward = [](const Wide& end) { return end <= 0 ? Wide{} : power_of_two(bit_length(end - 1)); };
    return floats ? Range{-outward(-factor.min), outward(factor.max)} : factor;
  };
  const Range products = hull(widened(raw) * widened(contract[Key::multiplier].range), {0, 0});
  const int least_shift = static_cast<int>(contract[Key::shift].range.min);
  const Range scaled{round_shift(products.min, least_shift, Rounding::floor),
                     round_shift(products.max, least_shift, Rounding::ceil)};
  return scaled + contract[Key::zero_point].range;
}

}  // namespace bitexact
