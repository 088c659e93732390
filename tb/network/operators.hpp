// Which operators of TensorFlow Lite and ONNX are known to hold no MACs.
#pragma once

#include <string_view>

namespace bitexact {

// True of those that move, compare, pool, normalise or map values. False of any that is not known.
[[nodiscard]] bool holds_no_macs(std::string_view op);
// True of those that only run their subgraphs.
[[nodiscard]] bool is_control_flow(std::string_view op);

}  // namespace bitexact
