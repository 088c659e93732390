#include "tb/network/reference.hpp"

#include "golden/sums.hpp"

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

// `sums` must start as 0. Either span may be empty, and is then not filled.
void compute_tiles(Tiling& tiling, const Contract& contract, std::span<std::int64_t> sums,
                   std::span<std::int64_t> outputs) {
  Batch batch(contract, host_for(contract));
  Column raw(batch.host());
  Column pre_clip(batch.host());
  Column out(batch.host());
  const std::vector<std::size_t> starts = tiling.batch_starts();
  for (std::size_t index = 0; index + 1 < starts.size(); ++index) {
    tiling.fill(batch, starts[index], starts[index + 1]);
    raw_sums(batch, raw);
    if (!sums.empty()) tiling.add_sums(starts[index], raw, sums);
    if (outputs.empty()) continue;
    convert_all(batch, raw, pre_clip, out);
    tiling.set_outputs(starts[index], out, outputs);
  }
}

std::vector<std::int64_t> true_sums(const Lowering& lowering) {
  const Contract contract = ideal_array(lowering);
  const Fit fit = fit_sums(lowering.layer(), contract);
  Tiling tiling(lowering, contract, fit);
  std::vector<std::int64_t> sums(lowering.layer().y.size());
  compute_tiles(tiling, contract, sums, {});
  return sums;
}

// Calls take(index, converted) for each sum of a layer that has conversions.
template <class Take>
void convert_each(const Lowering& lowering, std::span<const std::int64_t> sums, Take take) {
  const Layer& layer = lowering.layer();
  for (std::int64_t index = 0; index < std::ssize(sums);) {
    for (const Conversion<Int128>& how : layer.conversions) {
      for (const std::int64_t end = index + lowering.y_channel_step(); index < end; ++index)
        take(index, convert<Int128>(runtime_sum(layer, sums[index]), how));
    }
  }
}

Range range_of(const std::vector<std::int64_t>& values) {
  const auto [least, greatest] = std::ranges::minmax(values);
  return {least, greatest};
}

}  // namespace

Tensor layer_output(const Lowering& lowering, std::span<const std::int64_t> sums,
                    std::span<const std::int64_t> outputs) {
  const Layer& layer = lowering.layer();
  if (sums.empty() && outputs.empty()) return layer.y;
  if (!outputs.empty() || layer.conversions.empty())
    return {layer.y.type(), layer.y.shape(), outputs.empty() ? sums : outputs};
  Tensor converted(layer.y.type(), layer.y.shape());
  convert_each(lowering, sums, [&](std::int64_t index, const Converted<Int128>& result) {
    converted.set(index, static_cast<std::int64_t>(result.out));
  });
  return converted;
}

Tensor promised_output(const Lowering& lowering, const Contract& contract, const Fit& fit, Tiling& tiling) {
  const std::int64_t size = lowering.layer().y.size();
  std::vector<std::int64_t> sums(fit.outputs ? 0 : size);
  std::vector<std::int64_t> outputs(fit.outputs ? size : 0);
  compute_tiles(tiling, contract, sums, outputs);
  return layer_output(lowering, sums, outputs);
}

LayerReference::LayerReference(const Lowering& lowering) : sums(true_sums(lowering)), runtime_sums(sums) {
  const Layer& layer = lowering.layer();
  for (std::int64_t& sum : runtime_sums) {
    wrapped += runtime_sum(layer, sum) != sum ? 1 : 0;
    sum = runtime_sum(layer, sum);
  }
  sum_range = range_of(sums);
  runtime_sum_range = range_of(runtime_sums);
  if (layer.conversions.empty()) {
    outputs = layer_output(lowering, sums, {});
    return;
  }
  outputs = Tensor(layer.y.type(), layer.y.shape());
  constexpr int most_bits = 128;
  std::array<PreClipBin, 2 * most_bits + 1> bins{};
  Int128 least = convert<Int128>(runtime_sums[0], layer.conversions[0]).pre_clip;
  Int128 greatest = least;
  convert_each(lowering, sums, [&](std::int64_t index, const Converted<Int128>& result) {
    outputs.set(index, static_cast<std::int64_t>(result.out));
    least = std::min(least, result.pre_clip);
    greatest = std::max(greatest, result.pre_clip);
    saturated_low += result.pre_clip < result.out ? 1 : 0;
    saturated_high += result.pre_clip > result.out ? 1 : 0;
    const int bits = bit_length(result.pre_clip);
    PreClipBin& bin = bins[most_bits + (result.pre_clip < 0 ? -bits : bits)];
    ++bin.count;
    bin.clipped += result.saturated() ? 1 : 0;
  });
  pre_clip = {least, greatest};
  for (int bits = -most_bits; bits <= most_bits; ++bits) {
    if (bins[most_bits + bits].count > 0) histogram[bits] = bins[most_bits + bits];
  }
}

}  // namespace bitexact
