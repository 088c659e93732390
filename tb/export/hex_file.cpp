#include "tb/export/hex_file.hpp"

#include <numeric>

#include "tb/support/text.hpp"

namespace bitexact {

HexFile::HexFile(std::string name, const std::string& comment, std::vector<int> widths)
    : name_(std::move(name)),
      text_("// " + comment + "\n"),
      widths_(std::move(widths)),
      width_(std::reduce(widths_.begin(), widths_.end())) {}

// The columns are packed into 32-bit words, lowest first, as bench_file reads a line for its checksum. An underscore
// parts two columns wherever they meet between two digits.
void HexFile::add_line(const std::vector<Wide>& columns) {
  std::vector<std::uint32_t> words((width_ + 31) / 32);
  std::vector<bool> starts_column((width_ + 3) / 4);
  int low = width_;
  for (std::size_t column = 0; column < widths_.size(); ++column) {
    const int width = widths_[column];
    low -= width;
    if (low % 4 == 0) starts_column[low / 4] = true;
    for (int from = 0; from < width; from += 64) {
      const auto bits = static_cast<std::uint64_t>(from == 0 ? columns[column] : columns[column] >> from);
      for (int bit = 0; bit < std::min(64, width - from); ++bit) {
        const int at = low + from + bit;
        words[at / 32] |= static_cast<std::uint32_t>((bits >> bit) & 1) << (at % 32);
      }
    }
  }
  for (std::size_t digit = starts_column.size(); digit-- > 0;) {
    text_ += "0123456789abcdef"[(words[digit / 8] >> (digit % 8 * 4)) & 15];
    if (starts_column[digit]) text_ += digit == 0 ? '\n' : '_';
  }
  constexpr std::uint32_t prime = 16777619;
  for (const std::uint32_t word : words) sum_ = sum_ * prime + word + 1;
  ++lines_;
}

std::string HexFile::parameters(const std::string& prefix) const {
  return fmt::format(".{0}FILE(\"{1}\"), .{0}DEPTH({2}), .{0}SUM(32'h{3:08x})", prefix, name_, lines_, sum_);
}

}  // namespace bitexact
