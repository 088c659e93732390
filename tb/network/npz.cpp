#include "tb/network/npz.hpp"

#include <zip.h>

#include <deque>
#include <stdexcept>

#include "tb/support/files.hpp"

namespace bitexact {
namespace {

using Archive = std::unique_ptr<zip, void (*)(zip*)>;

constexpr int truncated_zip = 35;  // ZIP_ER_TRUNCATED_ZIP, which libzip has from 1.11 on.

Archive open_archive(const std::filesystem::path& path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause =
      code == ZIP_ER_NOZIP || code == truncated_zip ? "it is not a whole zip archive" : zip_error_strerror(&error);
  zip_error_fini(&error);
  throw std::invalid_argument(cause);
}

}  // namespace

NpzReader::NpzReader(const std::filesystem::path& path) : archive_(open_archive(path, ZIP_RDONLY)) {}

bool NpzReader::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), (name + ".npy").c_str(), 0) >= 0;
}

Tensor NpzReader::read(const std::string& name) const {
  try {
    zip_stat_t entry;
    if (zip_stat(archive_.get(), (name + ".npy").c_str(), 0, &entry) != 0) throw std::invalid_argument("it is missing");
    if (entry.size > most_array_bytes) {
      throw std::invalid_argument(fmt::format("it is over the limit of {} MiB unpacked", most_array_bytes >> 20));
    }
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), entry.index, 0),
                                                                 zip_fclose);
    if (!file) throw std::invalid_argument(zip_strerror(archive_.get()));
    std::string npy(entry.size, '\0');
    char beyond = 0;  // Only a read that meets the end compares the checksum.
    if (zip_fread(file.get(), npy.data(), npy.size()) != std::ssize(npy) || zip_fread(file.get(), &beyond, 1) != 0) {
      throw std::invalid_argument("its data is damaged");
    }
    return Tensor::from_npy(std::move(npy));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("array '{}': {}", name, error.what()));
  }
}

void write_npz(const std::filesystem::path& path, const std::map<std::string, Tensor>& tensors,
               const std::map<std::string, std::filesystem::path>& files) try {
  if (tensors.empty() && files.empty()) {  // libzip would remove the file. An empty archive is its end record alone.
    write_file(path, "PK\5\6" + std::string(18, '\0'));
    return;
  }
  std::deque<std::string> contents;  // libzip reads them when the archive is closed.
  Archive archive = open_archive(path, ZIP_CREATE | ZIP_TRUNCATE);
  const auto add = [&](const std::string& name, zip_source_t* source) {
    const zip_int64_t index = zip_file_add(archive.get(), (name + ".npy").c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) != 0) {
      throw std::invalid_argument(zip_strerror(archive.get()));
    }
  };
  for (const auto& [name, tensor] : tensors) {
    if (files.contains(name)) continue;
    const std::string& npy = contents.emplace_back(tensor.to_npy());
    add(name, zip_source_buffer(archive.get(), npy.data(), npy.size(), 0));
  }
  for (const auto& [name, file] : files) add(name, zip_source_file(archive.get(), file.c_str(), 0, 0));
  if (zip_close(archive.get()) != 0) throw std::invalid_argument(zip_strerror(archive.get()));
  std::ignore = archive.release();  // zip_close has freed it.
} catch (const std::invalid_argument& error) {
  throw InputError({shown(path)}, fmt::format("cannot write it: {}", error.what()), "check that its disk has space");
}

}  // namespace bitexact
