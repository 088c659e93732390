// How a layer's values and settings map onto what a design's contract allows, or why they cannot.
#pragma once

#include <string>
#include <vector>

#include "golden/contract.hpp"
#include "tb/network/lowering.hpp"

namespace bitexact {

// What a design lets the harness see.
struct Observed {
  bool raw = true, out = true;
};

struct Fit {
  // What of the layer the design computes.
  bool sums = false, outputs = false;
  // Why it computes less than a design of its kind could. Empty if it does not.
  std::vector<std::string> obstacles;
  // Where its conversion is not the runtime's. Empty if they are the same function.
  std::vector<std::string> differences;
  std::string difference_kind = "unknown";  // Of the first, as a failure's kind.

  // Added to every x and every output to bring them into the design's types: uint8 runs as int8 with -128.
  std::int64_t x_offset = 0, out_offset = 0;
  // The part of x's zero point that the design does not subtract. It goes into the bias, times the sum of the weights.
  std::int64_t folded_zero = 0;
  // For each channel, the value of every setting but terms. Weights are driven centred on its w_zero.
  std::vector<PerKey<Wide>> settings;

  [[nodiscard]] bool runs() const { return sums || outputs; }
  // The bias that makes the design's sum the layer's true sum.
  [[nodiscard]] std::int64_t bias(const Layer& layer, std::int64_t channel,
                                  std::span<const std::int64_t> centred_weights) const;
};

// `sums` is the range of the layer's true sums, which a conversion block must be able to take.
[[nodiscard]] Fit fit_layer(const Lowering& lowering, const Range& sums, const Contract& contract, Observed observed);
// The layer's sums alone, on a contract that multiplies.
[[nodiscard]] Fit fit_sums(const Layer& layer, const Contract& contract);

}  // namespace bitexact
