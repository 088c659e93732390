// What the runs of a suite would check on this machine, so that shards can tell whether they had the same.
#pragma once

#include <string>
#include <vector>

#include "tb/regress/suite.hpp"

namespace bitexact {

// For each run, a digest of the content of its design file, sources, vectors, saved case and network, wherever they
// lie. It is empty if one of them cannot be read here.
[[nodiscard]] std::vector<std::string> digests_of_checked_files(const Suite& suite);

}  // namespace bitexact
