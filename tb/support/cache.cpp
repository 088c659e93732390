// Whoever uses an entry holds a shared lock on its file `used`, whose time is that of the last use. An entry is removed
// only under the exclusive lock, and first leaves its shelf by one rename. So a user who finds, once it has the lock,
// that the file is still on the shelf, keeps the whole entry; any other starts again with an empty one.
//
// Adding up a large cache takes longer than a small build. So the file `.size` has a running total, and the shelves are
// only gone through when that passes the limit.
#include "tb/support/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <utility>

#include "golden/wide.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::array shelf_names{"models", "netlists", "texts", "objects", "runtime", "vhdl", "mutants"};
constexpr std::uintmax_t default_cache_mebibytes = 4096;

struct HeldEntry {
  int lock = -1;
  std::uintmax_t counted_bytes = 0;  // As it was found, or last added to the running total.
};

std::map<fs::path, HeldEntry> entries_in_use;
std::uintmax_t uncounted_bytes = 0;

std::uintmax_t cache_limit() {
  const char* text = std::getenv("BITEXACT_CACHE_MB");
  if (text == nullptr || *text == '\0') return default_cache_mebibytes * mebibyte;
  const auto number = Wide::parse(text);
  if (!number || *number < 0 || *number > Wide{1 << 30}) {
    throw InputError(fmt::format("BITEXACT_CACHE_MB is '{}', which is no size", text),
                     fmt::format("give a whole number of megabytes, such as {}", default_cache_mebibytes));
  }
  return static_cast<std::uintmax_t>(*number) * mebibyte;
}

// Files may come and go meanwhile.
std::uintmax_t bytes_under(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end; file.increment(error)) {
    std::error_code no_size;
    const std::uintmax_t size = file->file_size(no_size);
    bytes += no_size ? 0 : size;
  }
  return bytes;
}

int open_use_lock(const fs::path& entry) { return open((entry / "used").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666); }

bool is_on_shelf(int lock, const fs::path& entry) {
  struct stat held {};
  struct stat named {};
  return fstat(lock, &held) == 0 && stat((entry / "used").c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

int hold_entry(const fs::path& entry) {
  while (true) {
    make_folder(entry);
    const int lock = open_use_lock(entry);
    if (lock < 0 && errno == ENOENT) continue;
    if (lock < 0 || flock(lock, LOCK_SH) != 0) cannot_write(entry / "used", std::strerror(errno));
    if (is_on_shelf(lock, entry)) {
      futimens(lock, nullptr);
      return lock;
    }
    close(lock);
  }
}

void count_growth(const fs::path& entry, HeldEntry& held) {
  const std::uintmax_t bytes = bytes_under(entry);
  uncounted_bytes += bytes - std::min(bytes, held.counted_bytes);
  held.counted_bytes = bytes;
}

// False if it is in use.
bool evict(const fs::path& entry, const fs::path& bin) {
  const int lock = open_use_lock(entry);
  if (lock < 0) return false;
  const bool is_gone = flock(lock, LOCK_EX | LOCK_NB) == 0 && std::rename(entry.c_str(), bin.c_str()) == 0;
  close(lock);
  std::error_code ignored;
  fs::remove_all(bin, ignored);
  return is_gone;
}

struct StoredEntry {
  fs::file_time_type used;
  fs::path folder;
  std::uintmax_t bytes = 0;
};

// The cache may be a folder that has other things in it, so only what is named as a digest counts.
std::vector<StoredEntry> stored_entries() {
  const std::size_t key_size = digest_of("").size();
  std::vector<StoredEntry> entries;
  for (const char* shelf : shelf_names) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder() / shelf, absent)) {
      const std::string name = entry.path().filename();
      if (name.size() != key_size || name.find_first_not_of("0123456789abcdef") != std::string::npos) continue;
      entries.push_back({.used = fs::last_write_time(entry.path() / "used", absent),
                         .folder = entry.path(),
                         .bytes = bytes_under(entry.path())});
    }
  }
  return entries;
}

// Gives the size that is left. It makes room for more than one entry, so that it is seldom needed.
std::uintmax_t shrink_cache(std::uintmax_t limit) {
  const fs::path bin = cache_folder() / ".evicted";
  std::error_code ignored;
  fs::remove_all(bin, ignored);
  std::vector<StoredEntry> entries = stored_entries();
  std::ranges::sort(entries, {}, &StoredEntry::used);
  std::uintmax_t total = 0;
  for (const StoredEntry& entry : entries) total += entry.bytes;
  const std::uintmax_t goal = total > limit ? limit - limit / 5 : limit;
  for (const StoredEntry& entry : entries) {
    if (total > goal && !entries_in_use.contains(entry.folder) && evict(entry.folder, bin)) total -= entry.bytes;
  }
  return total;
}

}  // namespace

fs::path cache_entry(Shelf shelf, const std::string& key) {
  fs::path entry = cache_folder() / shelf_names.at(static_cast<std::size_t>(shelf)) / key;
  if (!fs::exists(entry)) release_entry(entry);
  if (!entries_in_use.contains(entry))
    entries_in_use[entry] = {.lock = hold_entry(entry), .counted_bytes = bytes_under(entry)};
  return entry;
}

void release_entry(const fs::path& entry) {
  const auto held = entries_in_use.find(entry);
  if (held == entries_in_use.end()) return;
  count_growth(entry, held->second);
  close(held->second.lock);
  entries_in_use.erase(held);
}

void trim_cache() {
  const std::uintmax_t limit = cache_limit();
  const FileLock lock(cache_folder() / ".size.lock");
  std::uintmax_t total = 0;
  const bool is_known = static_cast<bool>(std::ifstream(cache_folder() / ".size") >> total);
  for (auto& [entry, held] : entries_in_use) count_growth(entry, held);
  total += std::exchange(uncounted_bytes, 0);
  if (!is_known || total > limit) total = shrink_cache(limit);
  write_file(cache_folder() / ".size", std::to_string(total));
}

}  // namespace bitexact
