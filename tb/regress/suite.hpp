// Reads a suite file and expands its entries into a list of runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact {

inline constexpr std::size_t most_runs = 10'000;
inline constexpr const char* corpus_label = "corpus ";  // Starts the name of a run that replays a kept case.

// An empty stage or kind stands for any.
struct ExpectedFailure {
  std::string stage, kind;
};

struct PlannedRun {
  std::string name;                // Unique in the suite, and the same on every machine.
  std::vector<std::string> words;  // The arguments of bitexact, without --out and --jobs.
  double timeout = 0;              // In seconds.
  std::optional<ExpectedFailure> expected_failure;
};

struct Suite {
  std::string name;
  std::string digest;  // Of the file's content.
  std::optional<fs::path> corpus;
  std::vector<PlannedRun> runs;  // The corpus comes first.
};

[[nodiscard]] Suite read_suite(const fs::path& file);

// Keeps the runs whose name has any of the filters in it, where * stands for any text. Throws if one matches nothing.
void keep_matching(Suite& suite, const std::vector<std::string>& filters);

// A short and harmless file name that tells runs apart as their names do.
[[nodiscard]] std::string file_name_for(const std::string& name);

}  // namespace bitexact
