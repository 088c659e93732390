// The lines, tables and figures that summaries and pages are made of.
#pragma once

#include "tb/check/tally.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// One labelled line of a summary, for text that may be copied.
[[nodiscard]] inline std::string verbatim_line(std::string_view label, std::string_view text) {
  return fmt::format("  {:<13}{}\n", label, text);
}

// The same, with long text folded under its first word.
[[nodiscard]] inline std::string summary_line(std::string_view label, std::string_view text) {
  constexpr std::size_t widest_text = 95;
  std::string lines;
  std::string line;
  for (const std::string& word : split(text, " ")) {
    if (!line.empty() && line.size() + word.size() >= widest_text)
      lines += verbatim_line(std::exchange(label, ""), std::exchange(line, ""));
    line += (line.empty() ? "" : " ") + word;
  }
  return lines + verbatim_line(label, line);
}

// Columns that are as wide as their widest cell; the first is set left and the others right.
[[nodiscard]] inline std::string table_text(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line = row[0] + std::string(widths[0] - row[0].size(), ' ');
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    text += "  " + line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

[[nodiscard]] inline std::string stage_text(const StageCount& count, bool observed) {
  return observed ? fmt::format("{} compared, {} wrong", grouped(count.compared), grouped(count.mismatches))
                  : "not observed";
}

// Never 100% unless it is all, and never 0% unless it is none.
[[nodiscard]] inline std::string percentage(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || part >= whole) return part == 0 ? "0%" : "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.1 ? "under 0.1%" : fmt::format("{:.1f}%", std::min(share, 99.9));
}

// "key = value", for each entry of a table.
[[nodiscard]] inline std::vector<std::string> toml_lines(const Value& table) {
  std::vector<std::string> lines;
  for (const Value& entry : table.entries()) lines.push_back(entry.key + " = " + to_toml(entry));
  return lines;
}

}  // namespace bitexact
