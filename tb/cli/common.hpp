// What the commands that run a design share: their options, the build, and the writing of results.
#pragma once

#include "tb/cli/commands.hpp"
#include "tb/report/run_result.hpp"
#include "tb/run/case_file.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

// -P, --set and --tie.
void declare_overrides(Options& options, Overrides& overrides);
// --seed and --jobs, which is one for each processor unless given.
void declare_seed_and_jobs(Options& options, RunOptions& run);
// --seed, --cases, --stalls and --stimulus.
void declare_stimulus(Options& options, RunOptions& run);
// All of those, and --seconds.
void declare_run_options(Options& options, RunOptions& run);

// --out, --json and --no-wave, and the results folder.
class Output {
 public:
  void declare(Options& options);
  // Opens --out, or else out/NAME, and takes away the last run's verdict, so that no error leaves a pass behind.
  // Later calls give the same folder.
  ResultsFolder& open(const std::string& name);
  // As open(), if --out was given or out/NAME is there already. Wrong input thus makes no new folder.
  void open_if_known(const std::string& name = {});
  // Writes the three files of a verdict, and gives the text of result.json.
  std::string write(const Report& report);
  // Writes them, prints result.json or the summary, and gives the exit code.
  [[nodiscard]] int finish(const Report& report);

  bool json = false, no_wave = false;

 private:
  std::optional<Options> options_;
  std::string path_;
  std::optional<ResultsFolder> folder_;
};

// Loads a design and opens the results folder, named after its top module and `suffix`. No path is the built-in
// engine. Lint warnings go to stderr.
[[nodiscard]] Design open_design(const std::string& path, const Overrides& overrides, Output& output,
                                 const std::string& suffix = {});

// A saved case, with `more` after its own overrides. `design`, unless it is empty, replaces its design file, and
// `how_to_name` tells the user how to give that.
[[nodiscard]] CaseFile open_case(const std::string& path, const std::string& design, const Overrides& more,
                                 const std::string& how_to_name);

// Sets the failure of a run that has a finding. The verdict is written first, so that it stands whatever becomes of the
// explanation.
void explain_failure(RunResult& result, Output& output, const std::function<Failure()>& explain);
// Prints the summary and gives the exit code.
int finish_run(const RunResult& result, Output& output);

}  // namespace bitexact
