// Searches for the rules of pacing that a design relies on. It drives the model in this process.
#pragma once

#include <functional>

#include "tb/dut/model.hpp"

namespace bitexact {

// The design behind senders so gentle that, if any pacing makes it pass, one of these does.
[[nodiscard]] std::vector<Design> gentle_pacings(const Design& design);
// `gentle` passes. This is the same with the weakest rules under which it still does, down to those of `given`.
[[nodiscard]] Design weakest_pacing(const Design& given, const Design& gentle, const ModelInterface& model,
                                    const std::function<bool(const Design&)>& passes);
// For each input whose rules differ, by its name: the keys that `found` has in place of those of `given`.
[[nodiscard]] Value changed_pacing(const Design& given, const Design& found);

}  // namespace bitexact
