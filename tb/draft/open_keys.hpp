// Gives each TODO of a draft that `identify` can settle a value to start from.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

struct OpenDesign {
  Design design;
  std::vector<std::string> assumed;  // The keys of the contract that were TODO.
};

// As load_design(), which also refuses any other TODO.
[[nodiscard]] OpenDesign load_open_design(const fs::path& path, const Overrides& overrides);

}  // namespace bitexact
