// A network from its input to its final outputs, with the RTL in the loop: its errors carry forward.
#pragma once

#include "tb/network/run/inputs.hpp"
#include "tb/network/run/network_run.hpp"

namespace bitexact {

// The result's outputs are the layers of the first input. The final outputs of every input go to files in `scratch`, so
// memory does not grow with their number.
[[nodiscard]] NetworkResult check_end_to_end(NetworkInputs& inputs, LayerChecker& checker, const fs::path& scratch,
                                             const ShowProgress& progress);

}  // namespace bitexact
