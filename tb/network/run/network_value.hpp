// The result.json of a network.
#pragma once

#include "tb/network/run/sweep.hpp"

namespace bitexact {

// The share of the design's peak that the layer's MACs took up.
[[nodiscard]] double utilisation(const LayerResult& layer);
// The operators that were not captured.
[[nodiscard]] Value unchecked_value(const Provenance& provenance);
// That of `check`, with the network's own keys added.
[[nodiscard]] Value network_value(const NetworkResult& result, const RunResult& run);
[[nodiscard]] Value sweep_value(const DesignSweep& sweep);

}  // namespace bitexact
