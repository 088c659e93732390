// The stimulus with which a failing design is examined, and another contract or binding is tried.
#pragma once

#include "tb/dut/model.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact {

// Cases that tell faults apart: solved and random ones, and the `failing` ones with many variations of them.
[[nodiscard]] std::vector<Case> revealing_cases(const Design& design, const std::vector<Case>& failing,
                                                std::uint64_t seed);

// A few random cases at full rate, under one configuration.
[[nodiscard]] Segment random_segment(const Design& design, std::uint64_t seed);

// The cases of the first failure in a short run of fresh stimulus; none if the design passes. `stalls` is as
// in RunOptions. It drives the model in this process.
[[nodiscard]] std::optional<Segment> first_failure(const Design& design, const ModelInterface& model,
                                                   std::uint64_t seed, std::optional<int> stalls = {});

}  // namespace bitexact
