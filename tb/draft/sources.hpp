// What a draft must add to a bare list of files before they build: the top, packages first, and the folders of
// included files.
#pragma once

#include <string>
#include <vector>

#include "tb/design/sources.hpp"

namespace bitexact {

// Moves each file after those that declare the packages it names. False if the order was already right.
bool put_packages_first(std::vector<fs::path>& files);

// Looks near the sources for each included file that `sources` would not find, and returns the folders to add.
[[nodiscard]] std::vector<fs::path> missing_include_dirs(const Sources& sources);

// The modules that nothing instantiates but a bench, which has no ports. It reads only the text, since Verilator
// needs to be told a top that has interface ports.
[[nodiscard]] std::vector<std::string> possible_tops(const Sources& sources);

}  // namespace bitexact
