#include "tb/support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? fs::path() : fs::absolute(value);
}

// The tests are one folder below the program.
fs::path build_tree() {
  const fs::path folder = program_path().parent_path();
  for (const fs::path& candidate : {folder, folder.parent_path()}) {
    if (fs::exists(candidate / "cmake_install.cmake") && fs::exists(candidate / "share/bitexact")) return candidate;
  }
  return {};
}

// Machines may share a folder on a file system whose locks hold only within each, and their process numbers collide.
const std::string& machine_tag() {
  static const std::string tag = [] {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    return digest_of(host.data() + boot).substr(0, 12);
  }();
  return tag;
}

}  // namespace

void cannot_write(const fs::path& path, const std::string& reason) {
  throw InputError(fmt::format("cannot write '{}': {}", shown(path), reason),
                   "free some space or choose a folder that you may write to (--out for results, BITEXACT_CACHE for "
                   "the cache)");
}

std::string read_file(const fs::path& path, std::size_t limit, const Place& asked_at) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65536> block{};
  std::error_code no_size;
  const auto size = fs::file_size(path, no_size);
  const bool known_too_large = !no_size && size > limit;
  while (file && !known_too_large && text.size() <= limit) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (known_too_large || text.size() > limit) {
    throw InputError(asked_at, fmt::format("'{}' is larger than the limit of {} MiB", shown(path), limit / mebibyte),
                     "check that it is the right file, or split it");
  }
  if (!file.eof()) {
    throw InputError(asked_at, fmt::format("cannot read '{}': {}", shown(path), std::strerror(errno)),
                     "check the path");
  }
  return text;
}

std::string read_text(const fs::path& path, std::size_t limit, const Place& asked_at) {
  std::string text = read_file(path, limit, asked_at);
  if (text.find('\0') != std::string::npos) {
    throw InputError({path}, "this is UTF-16 or a binary file, not UTF-8 text", "save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void write_file(const fs::path& path, std::string_view text) {
  const fs::path draft =
      path.parent_path() / fmt::format(".{}.{}-{}.part", path.filename().string(), machine_tag(), getpid());
  std::ofstream file(draft, std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  unlink(draft.c_str());
  cannot_write(path, reason);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) cannot_write(path, error.message());
}

FileLock::FileLock(const fs::path& path) : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) cannot_write(path, std::strerror(errno));
}

FileLock::~FileLock() { close(descriptor_); }

ScratchFolder::ScratchFolder() {
  make_folder(cache_folder() / "scratch");
  for (int number = 0; lock_ < 0; ++number) {
    path_ = cache_folder() / "scratch" / fmt::format("{}-{}", machine_tag(), number);
    lock_ = open((path_.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) == 0) break;
    if (errno != EWOULDBLOCK) cannot_write(path_, std::strerror(errno));
    close(std::exchange(lock_, -1));
  }
  fs::remove_all(path_);
  make_folder(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path resource_folder() {
  const fs::path tree = build_tree();
  return (tree.empty() ? program_path().parent_path().parent_path() : tree) / "share/bitexact";
}

fs::path cache_folder() {
  if (fs::path chosen = from_environment("BITEXACT_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path tree = build_tree(); !tree.empty() && access(tree.c_str(), W_OK) == 0) return tree / "cache";
  if (const fs::path caches = from_environment("XDG_CACHE_HOME"); !caches.empty()) return caches / "bitexact";
  if (const fs::path home = from_environment("HOME"); !home.empty()) return home / ".cache/bitexact";
  throw InputError("there is no home folder for the build cache",
                   "set BITEXACT_CACHE to a folder that you may write to");
}

}  // namespace bitexact
