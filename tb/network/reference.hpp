// What the golden reference makes of a layer: its true sums, its outputs by the runtime's recipe, and their sizes.
#pragma once

#include <optional>

#include "tb/network/lowering.hpp"

namespace bitexact {

// The sums that any input can give with the layer's weights; with any weights too, if they are not constant.
[[nodiscard]] Range possible_sums(const Lowering& lowering);

struct LayerReference {
  explicit LayerReference(const Lowering& lowering);

  std::vector<std::int64_t> sums;  // Laid out as the layer's output is.
  Tensor outputs;
  Range sum_range;
  std::optional<Range> pre_clip;  // None where the output is the sum itself.
  std::uint64_t saturated_low = 0, saturated_high = 0;
};

}  // namespace bitexact
