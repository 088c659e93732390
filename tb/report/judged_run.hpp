// Finished runs as the JUnit file and the HTML page see them: each one's result.json, and how it was judged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/support/value.hpp"

namespace bitexact {

// From best to worst. An expected failure that did fail has `passed`.
enum class RunOutcome { passed, not_run, inconclusive, timed_out, error, failed };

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
  Value result;  // Nothing if the run wrote none.
};

[[nodiscard]] std::string utc_time(double seconds_ago = 0);

// The run that a result.json gives when taken at its word.
[[nodiscard]] JudgedRun judged_by_result(std::string name, Value result);

// The worst outcome; no runs at all are no pass.
[[nodiscard]] RunOutcome overall(const std::vector<JudgedRun>& runs);

// "40 passed, 1 failed, 2 not run".
[[nodiscard]] std::string tally(const std::vector<JudgedRun>& runs);

// Readers of a result, by a path such as "/raw/compared". Commands differ in what they write, so anything may be
// absent.
[[nodiscard]] const Value& part_at(const Value& result, std::string_view path);
[[nodiscard]] const std::vector<Value>& items_at(const Value& result, std::string_view path);
[[nodiscard]] bool has(const Value& result, std::string_view path);
[[nodiscard]] std::string text_at(const Value& result, std::string_view path);
[[nodiscard]] double number_at(const Value& result, std::string_view path);  // Wide integers are strings.

// Text that XML and HTML can hold: control characters and broken UTF-8 become U+FFFD.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace bitexact
