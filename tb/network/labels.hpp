// The right class for each of a network's inputs.
#pragma once

#include <vector>

#include "tb/support/text.hpp"

namespace bitexact {

// From a .npy file of integers, or from text with one on each line. Throws InputError.
[[nodiscard]] std::vector<std::int64_t> read_labels(const fs::path& path);

}  // namespace bitexact
