#include "tb/support/results_folder.hpp"

#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

constexpr const char* list_name = ".bitexact-files";

fs::path lock_in(const fs::path& folder) {
  make_folder(folder);
  return folder / ".bitexact-lock";
}

}  // namespace

ResultsFolder::ResultsFolder(const fs::path& path) : path_(path), lock_(lock_in(path)) {
  if (fs::exists(path_ / list_name)) {
    for (const std::string& line : split(read_file(path_ / list_name), "\n")) {
      const std::size_t gap = line.find(' ');
      const std::string name = line.substr(gap + 1);
      if (gap != std::string::npos && name.find('/') == std::string::npos) written_[name] = {line.substr(0, gap)};
    }
  }
  save_list();
}

fs::path ResultsFolder::write(const std::string& name, std::string_view content) {
  write_file(claim(name), content);
  return claim(name);
}

fs::path ResultsFolder::claim(const std::string& name) {
  fs::path file = path_ / name;
  const bool completing = written_.contains(name) && written_[name].fresh && written_[name].digest.empty();
  if (!completing && fs::exists(fs::symlink_status(file)) && !is_ours(name)) {
    throw InputError(fmt::format("'{}' is in the way, and bitexact did not write it as it is now", shown(file)),
                     "move it, or choose another folder with --out");
  }
  written_[name] = {completing ? digest_of_file(file) : "", true};
  save_list();
  return file;
}

void ResultsFolder::keep(const std::string& name) {
  if (is_ours(name)) written_[name].fresh = true;
}

void ResultsFolder::remove(const std::string& name) {
  if (is_ours(name)) fs::remove(path_ / name);
  written_.erase(name);
  save_list();
}

void ResultsFolder::remove_stale(const std::string& spared) {
  for (const auto& [name, entry] : std::map(written_)) {
    if (!entry.fresh && name != spared) remove(name);
  }
}

bool ResultsFolder::is_ours(const std::string& name) const {
  const auto entry = written_.find(name);
  if (entry == written_.end() || !fs::is_regular_file(fs::symlink_status(path_ / name))) return false;
  return entry->second.digest.empty() || entry->second.digest == digest_of_file(path_ / name);
}

void ResultsFolder::save_list() const {
  std::string list;
  for (const auto& [name, entry] : written_) list += fmt::format("{} {}\n", entry.digest, name);
  write_file(path_ / list_name, list);
}

}  // namespace bitexact
