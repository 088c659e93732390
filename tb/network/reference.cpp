#include "tb/network/reference.hpp"

#include "golden/sums.hpp"
#include "golden/width.hpp"
#include "tb/network/tiling.hpp"

namespace bitexact {
namespace {

// An array that takes the layer as it is, in a shape that wastes few lanes on it.
Contract ideal_array(const Lowering& lowering) {
  const Layer& layer = lowering.layer();
  Contract contract;
  contract.multiplies = true;
  contract.rows = static_cast<int>(std::min<std::int64_t>(16, lowering.products().front().rows));
  contract.cols = static_cast<int>(std::min<std::int64_t>(16, lowering.group_channels()));
  contract[Key::x].set(layer.x.type());
  contract[Key::x_zero].set(Range{layer.x_zero, layer.x_zero});
  contract[Key::w].set(layer.w.type());
  contract[Key::w_zero].set(layer.w.type());
  contract[Key::w_zero].per_column = true;
  contract[Key::terms].set(Range{1, 4096});
  contract[Key::acc].set(Format{.bits = 48});
  return contract;
}

std::vector<std::int64_t> true_sums(const Lowering& lowering) {
  const Contract contract = ideal_array(lowering);
  const Fit fit = fit_sums(lowering.layer(), contract);
  Tiling tiling(lowering, contract, fit);
  std::vector<std::int64_t> sums(lowering.layer().y.size());
  Batch batch(contract, host_for(contract));
  Column raw(batch.host());
  const std::vector<std::size_t> starts = tiling.batch_starts();
  for (std::size_t index = 0; index + 1 < starts.size(); ++index) {
    tiling.fill(batch, starts[index], starts[index + 1]);
    raw_sums(batch, raw);
    tiling.add_sums(starts[index], raw, sums);
  }
  return sums;
}

}  // namespace

Range possible_sums(const Lowering& lowering) {
  const Layer& layer = lowering.layer();
  const auto centred = [](const Tensor& operand, const Wide& zero) {
    return operand.type().range() - Range{zero, zero};
  };
  const Range x = centred(layer.x, layer.x_zero);
  std::optional<Range> all;
  for (const Product& product : lowering.products()) {
    const Wide terms = lowering.terms(product);
    for (std::int64_t channel = 0; channel < layer.channels(); ++channel) {
      const Wide bias = layer.bias[channel];
      const Range sums = layer.constant_weights
                             ? sums_with_weights(x, lowering.centred_weights(product, channel), bias)
                             : sum_width({terms, terms}, x, centred(layer.w, layer.w_zero[channel]), {bias, bias}).sums;
      all = hull(all.value_or(sums), sums);
    }
  }
  return *all;
}

LayerReference::LayerReference(const Lowering& lowering)
    : sums(true_sums(lowering)), outputs(lowering.layer().y.type(), lowering.layer().y.shape()) {
  const Layer& layer = lowering.layer();
  const auto [least_sum, greatest_sum] = std::ranges::minmax(sums);
  sum_range = {least_sum, greatest_sum};
  if (layer.conversions.empty()) {
    for (std::int64_t index = 0; index < std::ssize(sums); ++index) outputs.set(index, sums[index]);
    return;
  }
  Int128 least = convert<Int128>(sums[0], layer.conversions[0]).pre_clip, greatest = least;
  for (std::int64_t index = 0; index < std::ssize(sums);) {
    for (const Conversion<Int128>& how : layer.conversions) {
      for (const std::int64_t end = index + lowering.y_channel_step(); index < end; ++index) {
        const Converted<Int128> result = convert<Int128>(sums[index], how);
        outputs.set(index, static_cast<std::int64_t>(result.out));
        least = std::min(least, result.pre_clip);
        greatest = std::max(greatest, result.pre_clip);
        saturated_low += result.pre_clip < result.out ? 1 : 0;
        saturated_high += result.pre_clip > result.out ? 1 : 0;
      }
    }
  }
  pre_clip = {least, greatest};
}

}  // namespace bitexact
