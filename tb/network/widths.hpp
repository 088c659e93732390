// How wide a layer's sums can get, whatever the input.
#pragma once

#include "tb/network/lowering.hpp"

namespace bitexact {

// The sums of some of a layer's channels.
struct ChannelSums {
  Range sums;
  std::int64_t channel = 0;  // The one that reaches furthest.
};

// Weights, zero points and biases that are computed from the input may have any value of their types.
struct LayerWidth {
  explicit LayerWidth(const Lowering& lowering);

  Range products, biases;  // A sum's two parts.
  ChannelSums all;
  // These give one output for every input, as a channel does whose bias dwarfs its weights. A compiler can fold them.
  std::vector<std::int64_t> constant_channels;
  std::optional<ChannelSums> live;  // The others, if there are any.
};

[[nodiscard]] inline Range possible_sums(const Lowering& lowering) { return LayerWidth(lowering).all.sums; }

}  // namespace bitexact
