// A list of files with their digests, which shows whether what was made from them is still good.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "tb/design/sources.hpp"

namespace bitexact {

// Of the files that Verilator has read since `started`, and of every path where a new file would be found instead of
// one of them. Nothing if one has changed since then.
[[nodiscard]] std::optional<std::string> manifest_of(const Sources& sources, const std::set<fs::path>& read,
                                                     fs::file_time_type started);
[[nodiscard]] bool is_current(const std::string& manifest);

}  // namespace bitexact
