// A file for $readmemh, with the checksum that bench_file in bench/file.sv holds it to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "golden/wide.hpp"

namespace bitexact {

class HexFile {
 public:
  // A line has one column for each of `widths`, the most significant first.
  HexFile(std::string name, const std::string& comment, std::vector<int> widths);

  // Negative values are written in two's complement.
  void add_line(const std::vector<Wide>& columns);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }
  [[nodiscard]] int width() const { return width_; }
  // FILE, DEPTH and SUM after `prefix`, as overrides of a module's parameters.
  [[nodiscard]] std::string parameters(const std::string& prefix = {}) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<int> widths_;
  int width_ = 0;
  std::size_t lines_ = 0;
  std::uint32_t sum_ = 0;
};

}  // namespace bitexact
