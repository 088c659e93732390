#include "tb/support/paths.hpp"

#include <glob.h>

#include <algorithm>

namespace bitexact {

namespace fs = std::filesystem;

fs::path normal_path(const fs::path& path) {
  fs::path result;
  for (const fs::path& part : path) {
    if (part == ".." && !result.empty()) {
      const fs::path folder = result.has_filename() ? result : result.parent_path();
      std::error_code error;
      const fs::path target = fs::is_symlink(folder, error) ? fs::canonical(folder, error) : fs::path();
      if (!target.empty()) result = target;
    }
    result = (result / part).lexically_normal();
  }
  return result;
}

std::vector<fs::path> matching_files(const std::string& pattern, const fs::path& base) {
  const auto is_file = [](const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
  };
  if (is_file(base / pattern)) return {base / pattern};
  std::string escaped;
  for (const char letter : base.string()) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  glob_t found{};
  glob((fs::path(escaped) / pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(paths, [&](const fs::path& path) { return !is_file(path); });
  std::ranges::sort(paths);
  return paths;
}

}  // namespace bitexact
