// The configuration under which a model lists its variables, so that they can be read while it runs.
#pragma once

#include <string>

#include "tb/design/sources.hpp"

namespace bitexact {

// The text of a .vlt file.
[[nodiscard]] std::string open_variables_config(Sources sources);

}  // namespace bitexact
