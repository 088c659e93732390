// Tells a whole file in the cache from one that a crash or a full disk has cut off.
#pragma once

#include "tb/support/text.hpp"

namespace bitexact {

// Notes, beside the file, how long it is and how it ends.
void seal(const fs::path& file);
[[nodiscard]] bool is_sealed(const fs::path& file);

}  // namespace bitexact
