// Shortens a path without changing the file that it names.
#pragma once

#include <filesystem>

namespace bitexact {

// As lexically_normal(), but `link/..` is the folder above the link's target, as it is when the system opens the path.
// Other links are kept, so that messages show the names that the user wrote.
[[nodiscard]] std::filesystem::path normal_path(const std::filesystem::path& path);

}  // namespace bitexact
