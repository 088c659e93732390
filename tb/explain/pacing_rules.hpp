// Searches for the rules of pacing that a design relies on. It drives the model in this process.
#pragma once

#include "tb/explain/identify.hpp"

namespace bitexact {

// As identify(), and if that finds nothing, with the weakest rules on its inputs under which the design passes.
[[nodiscard]] Identity identify_with_pacing(const Design& design, const ModelInterface& model, std::uint64_t seed);
// For each input whose rules differ, by its name: the keys that `found` has in place of those of `given`.
[[nodiscard]] Value changed_pacing(const Design& given, const Design& found);

}  // namespace bitexact
