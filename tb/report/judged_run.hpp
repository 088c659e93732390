// Finished runs as the JUnit file and the HTML page see them: each one's report, and how it was judged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/report/report.hpp"

namespace bitexact {

// From best to worst. An expected failure that did fail has `passed`.
enum class RunOutcome { passed, not_run, inconclusive, timed_out, error, failed };

constexpr std::array<std::string_view, 6> enum_names(RunOutcome) {
  return {"passed", "not run", "inconclusive", "timed out", "could not run", "failed"};
}
[[nodiscard]] std::string_view name_of(RunOutcome outcome);
[[nodiscard]] ExitCode exit_code_of(RunOutcome outcome);

struct JudgedRun {
  std::string name;
  std::string command;  // A command line that repeats the run.
  bool expects_failure = false;
  RunOutcome outcome = RunOutcome::not_run;
  std::string message;  // Why it has that outcome, if it is not a plain pass.
  std::string started;  // In UTC, as 2027-01-31T12:00:00.
  double seconds = 0;
  Value result;  // Its result.json, which a suite stores as it is. Nothing if the run wrote none.
  BITEXACT_SOME_MEMBERS(name, outcome, expects_failure, message, command, started, seconds, result)

  std::optional<Report> report;  // What that says.

  [[nodiscard]] const Failure* failure() const { return report && report->failure ? &*report->failure : nullptr; }
};

[[nodiscard]] std::string utc_time(double seconds_ago = 0);

// The run that a report gives when taken at its word.
[[nodiscard]] JudgedRun judged_by_report(std::string name, std::optional<Report> report);
// The same, of a result.json. One that cannot be understood gives no report.
[[nodiscard]] JudgedRun judged_by_result(std::string name, Value result);

// The worst outcome; no runs at all are no pass.
[[nodiscard]] RunOutcome overall(const std::vector<JudgedRun>& runs);

// "40 passed, 1 failed, 2 not run".
[[nodiscard]] std::string tally(const std::vector<JudgedRun>& runs);

}  // namespace bitexact
