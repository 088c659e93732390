// A design file whose document has been read, and perhaps changed, by the caller.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

[[nodiscard]] DesignFile read_design_file(const fs::path& path, const Overrides& overrides, Value document);

}  // namespace bitexact
