// A file of fixed values, as $readmemh reads it: hexadecimal words, comments of both kinds, and @ before the address of
// the next word.
#pragma once

#include "golden/format.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// `name` is the file, from `folder`. Its words are in two's complement of `type`, and may leave no gap.
[[nodiscard]] std::vector<Wide> read_memory_image(const Value& name, const Format& type, const fs::path& folder);

}  // namespace bitexact
