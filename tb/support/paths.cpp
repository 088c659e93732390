#include "tb/support/paths.hpp"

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

}  // namespace bitexact
