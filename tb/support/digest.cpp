#include "tb/support/digest.hpp"

#include <xxhash.h>

#include <fstream>
#include <memory>

#include "tb/support/files.hpp"

namespace bitexact {

namespace {

std::string text_of(const XXH128_hash_t& hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string digest_of(std::string_view content) { return text_of(XXH3_128bits(content.data(), content.size())); }

// A block at a time, since a network's captured layers can be larger than the memory.
std::string digest_of_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "absent";
  constexpr std::size_t block_bytes = 64 * mebibyte;
  if (fs::file_size(path, ignored) <= block_bytes) return digest_of(read_file(path));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  std::string block(block_bytes, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  if (!file.eof()) throw InputError({shown(path)}, "cannot read it", "check its permissions and its disk");
  return text_of(XXH3_128bits_digest(state.get()));
}

}  // namespace bitexact
