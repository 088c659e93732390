#include "tb/dut/manifest.hpp"

#include <algorithm>

#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

std::set<fs::path> watched_paths(const Sources& sources, const std::set<fs::path>& read) {
  std::set<fs::path> searched(sources.include_dirs.begin(), sources.include_dirs.end()), watched = read;
  searched.insert(sources.folder);
  for (const fs::path& file : read) searched.insert(file.parent_path());
  for (const fs::path& file : read) {
    if (std::ranges::count(sources.files, file) > 0) continue;
    for (const fs::path& found_in : searched) {
      const std::string prefix = found_in / "";
      if (!file.string().starts_with(prefix)) continue;
      for (const fs::path& other : searched) {
        const fs::path twin = other / file.string().substr(prefix.size());
        watched.insert({twin, fs::path(twin).replace_extension(".v"), fs::path(twin).replace_extension(".sv")});
      }
    }
  }
  return watched;
}

}  // namespace

std::optional<std::string> manifest_of(const Sources& sources, const std::set<fs::path>& read,
                                       fs::file_time_type started) {
  std::string manifest;
  for (const fs::path& path : watched_paths(sources, read)) {
    manifest += fmt::format("{} {}\n", digest_of_file(path), path.string());
    std::error_code absent;
    const auto changed = fs::last_write_time(path, absent);
    if (!absent && !fs::is_directory(path) && changed >= started && changed <= fs::file_time_type::clock::now())
      return std::nullopt;
  }
  return manifest;
}

bool is_current(const std::string& manifest) {
  return std::ranges::all_of(split(manifest, "\n"), [](const std::string& line) {
    const std::size_t gap = line.find(' ');
    return digest_of_file(line.substr(gap + 1)) == line.substr(0, gap);
  });
}

}  // namespace bitexact
