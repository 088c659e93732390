#include "tb/network/widths.hpp"

#include "golden/width.hpp"

namespace bitexact {
namespace {

Range centred(const Tensor& operand, std::int64_t zero, bool zero_varies) {
  const Range type = operand.type().range();
  return type - (zero_varies ? type : Range{zero, zero});
}

Range products_of(const Lowering& lowering, std::int64_t channel) {
  const Layer& layer = lowering.layer();
  const Range x = centred(layer.x, layer.x_zero, layer.varying.x_zero);
  const Range w = centred(layer.w, layer.w_zero[channel], layer.varying.w_zero);
  std::optional<Range> all;
  for (const Product& product : lowering.products()) {
    const Wide terms = lowering.terms(product);
    const Range sums = layer.constant_weights && !layer.varying.w_zero
                           ? sums_with_weights(x, lowering.centred_weights(product, channel), 0)
                           : sum_width({terms, terms}, x, w, {}).sums;
    all = hull(all.value_or(sums), sums);
  }
  return all.value();
}

// A conversion never falls as its sum rises, so the two ends decide, unless the runtime's sum wraps between them.
bool gives_one_output(const Layer& layer, std::int64_t channel, const Range& sums) {
  if (sums.constant()) return true;
  const bool settings_vary =
      layer.varying.x_zero || layer.varying.w_zero || layer.varying.bias || layer.varying.scaling;
  if (layer.conversions.empty() || settings_vary || !layer.sum_type.range().contains(sums)) return false;
  const Conversion<Int128>& how = layer.conversions[channel];
  return convert(static_cast<Int128>(sums.min), how).out == convert(static_cast<Int128>(sums.max), how).out;
}

void include(std::optional<ChannelSums>& some, const Range& sums, std::int64_t channel) {
  const auto reach = [](const Range& range) { return std::max(range.max, -range.min - 1); };
  if (!some) some = {sums, channel};
  if (reach(sums) > reach(some->sums)) some->channel = channel;
  some->sums = hull(some->sums, sums);
}

}  // namespace

LayerWidth::LayerWidth(const Lowering& lowering) {
  const Layer& layer = lowering.layer();
  const Range any_bias = Format{.bits = std::min(layer.sum_type.bits, most_bias_bits)}.range();
  std::optional<ChannelSums> every;
  for (std::int64_t channel = 0; channel < layer.channels(); ++channel) {
    const Range own_products = products_of(lowering, channel);
    const Range bias = layer.varying.bias ? any_bias : Range{layer.bias[channel], layer.bias[channel]};
    const Range sums = own_products + bias;
    products = hull(products, own_products);
    biases = hull(biases, bias);
    include(every, sums, channel);
    if (gives_one_output(layer, channel, sums)) {
      constant_channels.push_back(channel);
    } else {
      include(live, sums, channel);
    }
  }
  all = every.value();
}

}  // namespace bitexact
