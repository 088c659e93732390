// NumPy's .npz archives: named tensors in a zip file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "tb/network/tensor.hpp"

struct zip;

namespace bitexact {

// Arrays are unpacked one at a time, and none may be larger than this.
inline constexpr std::uint64_t most_array_bytes = std::uint64_t{1} << 28;

// Every fault in the file throws std::invalid_argument with its cause.
class NpzReader {
 public:
  explicit NpzReader(const std::filesystem::path& path);

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Tensor read(const std::string& name) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

// Replaces the file only once all of it is written. Throws InputError if it cannot. `files` are further arrays, each a
// .npy file, which is copied without being held in memory.
void write_npz(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
               const std::map<std::string, std::filesystem::path>& files = {});

}  // namespace bitexact
