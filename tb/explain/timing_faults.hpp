// Explains failures that come of how the cases were driven. Each function experiments on a scenario that fails, and
// gives whole sentences, or none if that is not the cause. They drive the model in this process.
#pragma once

#include "tb/sim/player.hpp"

namespace bitexact {

// The scenario must pass at full rate.
[[nodiscard]] std::string stalls_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario);
[[nodiscard]] std::string long_run_sentence(const Design& design, const ModelInterface& model,
                                            const Scenario& scenario);
[[nodiscard]] std::string padding_sentence(const Design& design, const ModelInterface& model, const Scenario& scenario);
[[nodiscard]] std::string longer_reset_hint(const Design& design, const ModelInterface& model,
                                            const Scenario& scenario);

}  // namespace bitexact
