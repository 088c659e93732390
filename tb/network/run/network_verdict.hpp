// How far a run on a network that found no failure can be trusted.
#pragma once

#include "tb/network/run/sweep.hpp"

namespace bitexact {

struct Claim {
  std::string doubt;                      // Why it is no pass; empty if it is one.
  std::vector<std::string> reservations;  // What a pass does not say.
};

[[nodiscard]] Claim claim_of(const NetworkResult& result, const NetworkOptions& options,
                             const std::optional<DesignSweep>& sweep);

// Why a model has nothing to check.
[[nodiscard]] std::string why_no_layers(const Provenance& provenance);
// That the design cannot take some layers; empty if it takes them all.
[[nodiscard]] std::string beyond_design(const NetworkResult& result);
// The inputs for which a width holds: any, unless a sum's length may follow the input's.
[[nodiscard]] std::string inputs_covered(const Provenance& provenance, bool computed_weights);

}  // namespace bitexact
