// Reading and writing whole files, and where the program keeps its own.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tb/support/error.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Refuses a file of more than `limit` bytes. `asked_at` is where the user named the file.
[[nodiscard]] std::string read_file(const fs::path& path, std::size_t limit = 256 * mebibyte,
                                    const Place& asked_at = {});
// As read_file, without a byte order mark. UTF-16 is refused by name.
[[nodiscard]] std::string read_text(const fs::path& path, std::size_t limit, const Place& asked_at = {});
// Either the whole text is there afterwards, or the file is as it was and InputError is thrown.
void write_file(const fs::path& path, std::string_view text);
void make_folder(const fs::path& path);
[[noreturn]] void cannot_write(const fs::path& path, const std::string& reason);

// Waits for an exclusive lock on `path`, and holds it until it is destroyed or the process ends.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

// An empty folder in the cache, which is removed with all that is in it. One that an interrupted run left is used
// again.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  int lock_ = -1;
};

[[nodiscard]] fs::path program_path();
// The folder that has rtl/ and scripts/, in a build tree or an installation.
[[nodiscard]] fs::path resource_folder();
// $BITEXACT_CACHE, else cache/ in a build tree, else the user's cache.
[[nodiscard]] fs::path cache_folder();

}  // namespace bitexact
