#include "tb/support/digest.hpp"

#include <xxhash.h>

#include "tb/support/files.hpp"

namespace bitexact {

std::string digest_of(std::string_view content) {
  const XXH128_hash_t hash = XXH3_128bits(content.data(), content.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? digest_of(read_file(path, 4096 * mebibyte)) : "absent";
}

}  // namespace bitexact
