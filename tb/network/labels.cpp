#include "tb/network/labels.hpp"

#include <charconv>
#include <cmath>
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

// Also as numpy.savetxt writes one, 3.000e+00, or in the quotes of a CSV file.
std::optional<std::int64_t> whole_number(std::string_view text) {
  if (text.size() > 2 && text.front() == '"' && text.back() == '"') text = text.substr(1, text.size() - 2);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = number == std::floor(number) && std::abs(number) <= INT32_MAX;
  if (error != std::errc{} || end != text.data() + text.size() || !is_whole) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

std::vector<std::int64_t> labels_in_text(const fs::path& path) {
  std::istringstream text(read_text(path, most_label_bytes));
  std::vector<std::int64_t> labels;
  int number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (trim(line).empty()) continue;
    const std::optional<std::int64_t> label = whole_number(trim(line));
    if (!label) throw InputError({shown(path), number}, "this is not a class's number", mend);
    labels.push_back(*label);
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
