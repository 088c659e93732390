#include "tb/support/results_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

constexpr const char* list_name = ".bitexact-files";
constexpr const char* lock_name = ".bitexact-lock";

fs::path lock_in(const fs::path& folder) {
  make_folder(folder);
  return folder / lock_name;
}

}  // namespace

ResultsFolder::ResultsFolder(const fs::path& path) : path_(path), lock_(lock_in(path)), written_(read_list(path)) {
  save_list();
}

bool ResultsFolder::withdraw(const fs::path& path, const std::vector<std::string>& names) {
  std::error_code ignored;
  if (!fs::exists(path / list_name, ignored)) return false;
  const int lock = open((path / lock_name).c_str(), O_RDWR | O_CLOEXEC);
  const bool is_free = lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  if (is_free) {
    const Entries written = read_list(path);
    for (const std::string& name : names) {
      if (is_ours(written, path / name)) fs::remove(path / name);
    }
  }
  if (lock >= 0) close(lock);
  return is_free;
}

ResultsFolder::Entries ResultsFolder::read_list(const fs::path& path) {
  Entries written;
  if (!fs::exists(path / list_name)) return written;
  for (const std::string& line : split(read_file(path / list_name), "\n")) {
    const std::size_t gap = line.find(' ');
    const std::string name = line.substr(gap + 1);
    if (gap != std::string::npos && name.find('/') == std::string::npos) written[name].digest = line.substr(0, gap);
  }
  return written;
}

fs::path ResultsFolder::write(const std::string& name, std::string_view content) {
  write_file(claim(name), content);
  return claim(name);
}

fs::path ResultsFolder::claim(const std::string& name) {
  fs::path file = path_ / name;
  const bool completing = written_.contains(name) && written_[name].fresh && written_[name].digest.empty();
  if (!completing && fs::exists(fs::symlink_status(file)) && !is_ours(written_, file)) {
    throw InputError(fmt::format("'{}' is in the way, and bitexact did not write it as it is now", shown(file)),
                     "move it, or choose another folder with --out");
  }
  written_[name] = {.digest = completing ? digest_of_file(file) : "", .fresh = true};
  save_list();
  return file;
}

void ResultsFolder::keep(const std::string& name) {
  if (is_ours(written_, path_ / name)) written_[name].fresh = true;
}

void ResultsFolder::remove(const std::string& name) {
  if (is_ours(written_, path_ / name)) fs::remove(path_ / name);
  written_.erase(name);
  save_list();
}

void ResultsFolder::remove_stale(const std::string& spared) {
  for (const auto& [name, entry] : std::map(written_)) {
    if (!entry.fresh && name != spared) remove(name);
  }
}

bool ResultsFolder::is_ours(const Entries& written, const fs::path& file) {
  const auto entry = written.find(file.filename());
  if (entry == written.end() || !fs::is_regular_file(fs::symlink_status(file))) return false;
  return entry->second.digest.empty() || entry->second.digest == digest_of_file(file);
}

void ResultsFolder::save_list() const {
  std::string list;
  for (const auto& [name, entry] : written_) list += fmt::format("{} {}\n", entry.digest, name);
  write_file(path_ / list_name, list);
}

}  // namespace bitexact
