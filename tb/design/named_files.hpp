// Finds the files that sources name in their text, without running a tool.
#pragma once

#include <string>
#include <vector>

#include "tb/design/sources.hpp"

namespace bitexact {

// A file that the design may open as it runs, as $readmemh does.
struct DataFile {
  fs::path path;
  fs::path name;        // What the design opens, from the folder that it runs in.
  std::string literal;  // The string that gave it away, without its quotes.
  fs::path named_in;    // Empty for a parameter or a macro of the design file.
};

// Every branch of an `ifdef counts, so there may be more than a tool reads. The order follows from the text alone.
struct NamedFiles {
  std::vector<fs::path> included;
  std::vector<fs::path> modules;  // Not among the sources, but found by name in an include folder.
  std::vector<DataFile> data;
};

[[nodiscard]] NamedFiles named_files(const Sources& sources);

}  // namespace bitexact
