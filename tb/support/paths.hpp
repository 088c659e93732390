// From what a user writes to the files that it means.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bitexact {

// As lexically_normal(), but `link/..` is the folder above the link's target, as it is when the system opens the path.
// Other links are kept, so that messages show the names that the user wrote.
[[nodiscard]] std::filesystem::path normal_path(const std::filesystem::path& path);

// The file of that name below `base`, or else those that the glob matches, sorted.
[[nodiscard]] std::vector<std::filesystem::path> matching_files(const std::string& pattern,
                                                                const std::filesystem::path& base);

}  // namespace bitexact
