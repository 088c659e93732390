// A Markdown page of the manual: the commands that it shows, its links and its headings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact::manual {

using Lines = std::vector<std::string>;

// A line of an `sh` block, or a line after "$ " in a `console` block. A block after <!-- not run: why --> has none.
struct ShownCommand {
  std::string text;
  std::size_t line = 0;  // Counted from 0, as all lines here are.
  // 0, unless its comment says "exits N" or a line of its output starts with FAIL.
  int status = 0;
  // In a `console` block: the lines up to the next command, which start at `output_line`.
  std::optional<Lines> output;
  std::size_t output_line = 0;
};

struct Link {
  std::string file;     // Relative to the page; empty for the page itself.
  std::string heading;  // What follows the #.
  std::size_t line = 0;
};

struct Page {
  Lines lines;
  std::vector<ShownCommand> commands;
  std::vector<Link> links;
  std::vector<std::string> headings;  // As a link names them.
};

// Keeps empty lines.
[[nodiscard]] Lines lines_of(const std::string& text);
[[nodiscard]] Page read_page(const fs::path& path);

}  // namespace bitexact::manual
