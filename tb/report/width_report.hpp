// How wide the accumulator of a network must be, as JSON and as text.
#pragma once

#include "tb/network/layer_file.hpp"

namespace bitexact {

struct WidthReport {
  Range sums;     // Of all layers.
  Value details;  // The keys that say more than that.
  std::string summary;
};

// The file must have a layer.
[[nodiscard]] WidthReport report_widths(const LayerFile& file);

}  // namespace bitexact
