#include "tb/network/labels.hpp"

#include <sstream>

#include "tb/network/tensor.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_label_bytes = 64 * mebibyte;
constexpr const char* mend = "give each input's class as a number from 0, in a .npy file or one on each line of text";

std::vector<std::int64_t> labels_in_npy(const fs::path& path) try {
  const Tensor tensor = Tensor::from_npy(read_file(path, most_label_bytes));
  if (tensor.is_float()) throw std::invalid_argument("they are not integers");
  std::vector<std::int64_t> labels(tensor.size());
  for (std::int64_t index = 0; index < tensor.size(); ++index) labels[index] = tensor[index];
  return labels;
} catch (const std::invalid_argument& error) {
  throw InputError({shown(path)}, fmt::format("cannot read the labels: {}", error.what()), mend);
}

std::vector<std::int64_t> labels_in_text(const fs::path& path) {
  std::istringstream text(read_text(path, most_label_bytes));
  std::vector<std::int64_t> labels;
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (trim(line).empty()) continue;
    const std::optional<Wide> label = Wide::parse(trim(line));
    if (!label || !label->fits_int64()) throw InputError({shown(path), number}, "this is not a class's number", mend);
    labels.push_back(static_cast<std::int64_t>(*label));
  }
  return labels;
}

}  // namespace

std::vector<std::int64_t> read_labels(const fs::path& path) {
  const bool is_npy = lower_case(path.extension().string()) == ".npy";
  std::vector<std::int64_t> labels = is_npy ? labels_in_npy(path) : labels_in_text(path);
  if (labels.empty()) throw InputError({shown(path)}, "it holds no label", mend);
  return labels;
}

}  // namespace bitexact
