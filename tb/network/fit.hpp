// How a layer's values and settings map onto what a design's contract allows, or why they cannot.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "golden/contract.hpp"
#include "tb/network/lowering.hpp"

namespace bitexact {

// What a design lets the harness see.
struct Observed {
  bool raw = true, out = true;
};

// What can make a design's output differ from the runtime's, although the design meets its contract.
enum class Cause { accumulator, scale, rounding, scale_and_rounding, overflow };
inline constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::overflow) + 1;

struct Fit {
  // What of the layer the design computes.
  bool sums = false, outputs = false;
  // Why it computes less than a design of its kind could. Empty if it does not.
  std::vector<std::string> obstacles;
  // Where its conversion is not the runtime's, in words. Empty if they are the same function.
  std::map<std::string, Cause> differences;

  // Added to every x and every output to bring them into the design's types: uint8 runs as int8 with -128.
  std::int64_t x_offset = 0, out_offset = 0;
  // The part of x's zero point that the design does not subtract. It goes into the bias, times the sum of the weights.
  std::int64_t folded_zero = 0;
  // For each channel, the value of every setting but terms. Weights are driven centred on its w_zero.
  std::vector<PerKey<Wide>> settings;

  [[nodiscard]] bool runs() const { return sums || outputs; }
  // The bias that makes the design's sum the layer's true sum.
  [[nodiscard]] std::int64_t bias(const Lowering& lowering, const Product& product, std::int64_t channel) const;
};

// `sums` is the range of the layer's sums in the runtime, which a conversion block must be able to take.
[[nodiscard]] Fit fit_layer(const Lowering& lowering, const Range& sums, const Contract& contract, Observed observed);
// The layer's sums alone, on a contract that multiplies.
[[nodiscard]] Fit fit_sums(const Layer& layer, const Contract& contract);

// Why the design gave `output` for a sum from which the runtime gets another.
[[nodiscard]] Cause cause_of(const Layer& layer, const Fit& fit, std::int64_t channel, std::int64_t sum,
                             std::int64_t output);

}  // namespace bitexact
