// Searches for the cycles in which a design's results are due. It drives the model in this process.
#pragma once

#include "tb/dut/model.hpp"

namespace bitexact {

// One entry for each output.
using Latencies = std::vector<std::optional<int>>;

// Every output moved by the same number of cycles, then each alone; the shortest first.
[[nodiscard]] std::vector<Latencies> other_latencies(const Design& design);

// Other ones under which the design passes. `stalls` is as in RunOptions.
[[nodiscard]] std::optional<Latencies> passing_latencies(const Design& design, const ModelInterface& model,
                                                         std::uint64_t seed, std::optional<int> stalls);

// Whatever its arithmetic is: the design at latencies where each result belongs to its own case, or else as it is.
[[nodiscard]] Design at_steady_latencies(const Design& design, const ModelInterface& model, std::uint64_t seed);

// Whether every lane of every result is seen to come when its binding says, though some values may be wrong.
[[nodiscard]] bool results_are_on_time(const Design& design, const ModelInterface& model, std::uint64_t seed);

}  // namespace bitexact
