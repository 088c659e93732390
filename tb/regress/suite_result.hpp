// The result of a suite or of one shard of it: its stored form, and the merging of shards.
#pragma once

#include <string>
#include <vector>

#include "tb/regress/suite.hpp"
#include "tb/report/judged_run.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

// Shard `number` of `count` takes every count-th run, starting with run `number`.
struct Shard {
  std::size_t number = 1, count = 1;

  [[nodiscard]] static Shard parse(const std::string& text);  // "2/3"
  [[nodiscard]] bool takes(std::size_t index) const { return index % count == number - 1; }
};

struct SuiteResult {
  std::string name;
  std::string digest;  // Of the suite, the names of its runs and the program's version. Shards must agree on it.
  Shard shard;
  std::vector<std::string> plan;  // The name of every run, in all shards.
  std::vector<JudgedRun> runs;    // This shard's, in the order of the plan. The `result` of each is folded.
  // For each run of the plan, digests_of_checked_files() on this shard's machine. Older results have none.
  std::vector<std::string> sources;

  // A shard that was dealt no run has nothing against it. The merge answers for the whole.
  [[nodiscard]] ExitCode exit_code() const { return runs.empty() ? exit_pass : exit_code_of(overall(runs)); }
};

// Writes result.json, junit.xml and report.html.
void write_suite_result(ResultsFolder& folder, const SuiteResult& result);
// `path` is a result.json or its folder.
[[nodiscard]] SuiteResult read_suite_result(const fs::path& path);

// The runs of a missing shard are `not_run`. Throws if the shards are not of one suite and the same sources, or one is
// there twice.
[[nodiscard]] SuiteResult merge_shards(const std::vector<fs::path>& paths);

// One line for each run that did not pass, and the tally.
[[nodiscard]] std::string suite_summary(const SuiteResult& result, const fs::path& folder);

}  // namespace bitexact
