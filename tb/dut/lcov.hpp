// Verilator's line and toggle coverage, in lcov's format.
#pragma once

#include "tb/design/sources.hpp"

namespace bitexact {

// Merges the .dat files in `folder`, which it may write to.
[[nodiscard]] std::string lcov_text(const Sources& sources, const fs::path& folder);

}  // namespace bitexact
