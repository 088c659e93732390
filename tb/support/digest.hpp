// Content hashes, for cache keys.
#pragma once

#include <string>
#include <string_view>

#include "tb/support/text.hpp"

namespace bitexact {

// 32 hexadecimal digits.
[[nodiscard]] std::string digest_of(std::string_view content);
// "absent" if there is no such file.
[[nodiscard]] std::string digest_of_file(const fs::path& path);

}  // namespace bitexact
