#include "tb/dut/seal.hpp"

#include <fstream>

#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::uintmax_t tail_bytes = 65536;

fs::path seal_path(const fs::path& file) { return file.string() + ".seal"; }

std::string mark_of(const fs::path& file) {
  const std::uintmax_t size = fs::file_size(file);
  std::string tail(std::min(size, tail_bytes), '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(size - tail.size()));
  stream.read(tail.data(), static_cast<std::streamsize>(tail.size()));
  return fmt::format("{} {}\n", size, digest_of(tail));
}

}  // namespace

void seal(const fs::path& file) { write_file(seal_path(file), mark_of(file)); }

bool is_sealed(const fs::path& file) {
  return fs::is_regular_file(file) && fs::is_regular_file(seal_path(file)) &&
         read_file(seal_path(file)) == mark_of(file);
}

}  // namespace bitexact
