// What a draft must add to a bare list of files before they build: packages first, and the folders of included files.
#pragma once

#include <string>
#include <vector>

#include "tb/design/sources.hpp"

namespace bitexact {

// Moves each file after those that declare the packages it names. False if the order was already right.
bool put_packages_first(std::vector<fs::path>& files);

// Looks near the sources for each included file that `sources` would not find, and returns the folders to add.
[[nodiscard]] std::vector<fs::path> missing_include_dirs(const Sources& sources);

}  // namespace bitexact
