// Files of conversion vectors: CSV with a row for each conversion.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "golden/case.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

struct VectorRow {
  int line = 0;
  Int128 acc = 0;
  Conversion<Int128> how;  // qmin and qmax are its out_min and out_max.
  std::optional<Int128> expected;
};

[[nodiscard]] Converted<> convert(const VectorRow& row);

// Reads a file as spreadsheets save it: any letter case, commas, semicolons or tabs, quotes, empty rows, and titles
// above the header. `on_header` and `on_row` get the cells as they were written. Throws InputError at a bad row.
using Cells = std::vector<std::string_view>;
void parse_vectors(std::string_view text, const std::string& name, const std::function<void(const Cells&)>& on_header,
                   const std::function<void(const Cells&, const VectorRow&)>& on_row);
[[nodiscard]] std::string read_vectors_text(const fs::path& path);
// Every row must have `expected`.
[[nodiscard]] std::vector<VectorRow> read_vectors(const fs::path& path);

// A case whose every lane does just what the row says, if the contract can express that.
[[nodiscard]] std::optional<Case> case_for(const VectorRow& row, const Contract& contract);

}  // namespace bitexact
