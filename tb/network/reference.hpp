// What the golden reference makes of a layer: its sums, its outputs by the runtime's recipe, and their sizes.
#pragma once

#include <map>
#include <optional>

#include "tb/network/tiling.hpp"
#include "tb/support/members.hpp"

namespace bitexact {

// The sum as the runtime's accumulator holds it.
[[nodiscard]] inline std::int64_t runtime_sum(const Layer& layer, std::int64_t sum) {
  return layer.sum_type.bits == 32 ? static_cast<std::int32_t>(sum) : sum;
}

// What a layer hands on: the design's outputs, or else the runtime's conversion of its sums, or else the runtime's
// outputs. Either span is empty if the design does not give it.
[[nodiscard]] Tensor layer_output(const Lowering& lowering, std::span<const std::int64_t> sums,
                                  std::span<const std::int64_t> outputs);
// The same, of any design that meets this contract: the golden reference plays it.
[[nodiscard]] Tensor promised_output(const Lowering& lowering, const Contract& contract, const Fit& fit,
                                     Tiling& tiling);

// Values before clipping that have one sign and one number of bits.
struct PreClipBin {
  std::uint64_t count = 0, clipped = 0;
  BITEXACT_MEMBERS(count, clipped)
};

struct LayerReference {
  explicit LayerReference(const Lowering& lowering);

  // Laid out as the layer's output is. The runtime's differ from the true ones where its accumulator wraps.
  std::vector<std::int64_t> sums, runtime_sums;
  Tensor outputs;
  Range sum_range, runtime_sum_range;
  std::uint64_t wrapped = 0;
  std::optional<Range> pre_clip;        // None where the output is the sum itself.
  std::map<int, PreClipBin> histogram;  // By the number of bits, negative below 0.
  std::uint64_t saturated_low = 0, saturated_high = 0;
};

}  // namespace bitexact
