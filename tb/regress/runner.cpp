#include "tb/regress/runner.hpp"

#include <malloc.h>

#include <algorithm>

#include "tb/regress/checked_files.hpp"
#include "tb/regress/judge.hpp"
#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

constexpr double free_writing_seconds = 0.5, share_of_writing = 0.05;

std::string command_line_of(const PlannedRun& run) {
  std::string line = "bitexact";
  for (const std::string& word : run.words) line += " " + shell_word(word);
  return line;
}

Value result_in(const fs::path& folder) {
  try {
    return read_json(folder / "result.json");
  } catch (const InputError&) {
    return {};  // judge_run() reports it, with what the run printed.
  }
}

}  // namespace

SuiteResult run_suite(const Suite& suite, const SuiteOptions& options, ResultsFolder& folder) {
  SuiteResult result{.name = suite.name, .shard = options.shard};
  std::vector<const PlannedRun*> plans;
  for (const PlannedRun& run : suite.runs) {
    if (options.shard.takes(result.plan.size())) {
      plans.push_back(&run);
      result.runs.push_back({.name = run.name,
                             .command = command_line_of(run),
                             .expects_failure = run.expected_failure.has_value(),
                             .message = "The suite had not finished."});
    }
    result.plan.push_back(run.name);
  }
  result.digest = digest_of(suite.digest + options.version + join(result.plan, "\n"));
  if (options.shard.count > 1) result.sources = digests_of_checked_files(suite);
  write_suite_result(folder, result);
  folder.remove_stale();

  const auto folder_of = [&](const PlannedRun& run) { return folder.path() / "runs" / file_name_for(run.name); };
  const std::size_t jobs_each = std::max<std::size_t>(1, options.jobs / std::max<std::size_t>(1, plans.size()));
  std::vector<Command> commands;
  for (const PlannedRun* run : plans) {
    if (fs::exists(folder_of(*run))) ResultsFolder(folder_of(*run)).remove("result.json");
    Command& command = commands.emplace_back(Command{.words = run->words, .seconds = run->timeout});
    command.words.insert(command.words.begin(), options.program);
    command.words.insert(command.words.end(), {"--out", folder_of(*run)});
    // A waveform costs a second build, which only a new failure is worth.
    const bool replays = run->words.front() == "replay";
    if (replays || run->expected_failure) command.words.emplace_back("--no-wave");
    if (!replays) command.words.insert(command.words.end(), {"--jobs", std::to_string(jobs_each)});
  }

  std::size_t ended = 0;
  const double started = seconds_now();
  double seconds_writing = 0;
  run_commands(commands, options.jobs, [&](std::size_t index, const Finished& finished) {
    const fs::path own_folder = folder_of(*plans[index]);
    JudgedRun& run = result.runs[index];
    run = judge_run(*plans[index], finished, result_in(own_folder));
    run.command = command_line_of(*plans[index]);
    ResultsFolder(own_folder).write("output.txt", finished.output);

    // The reports have every run so far, so in a suite of many short runs they are not written after each.
    const double now = seconds_now();
    if (++ended == plans.size() || seconds_writing <= free_writing_seconds + share_of_writing * (now - started)) {
      write_suite_result(folder, result);
      malloc_trim(0);  // Starting a run takes time in proportion to our memory.
      seconds_writing += seconds_now() - now;
    }
    const std::string total = std::to_string(plans.size());
    options.progress(fmt::format("[{:>{}}/{}] {:<13} {:6.1f} s  {}{}", ended, total.size(), total, name_of(run.outcome),
                                 run.seconds, run.name, run.expects_failure ? " (must fail)" : ""));
  });
  return result;
}

}  // namespace bitexact
