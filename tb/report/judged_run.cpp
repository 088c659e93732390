#include "tb/report/judged_run.hpp"

#include <algorithm>
#include <ctime>
#include <map>

namespace bitexact {
namespace {

std::string why_inconclusive(const Report& report) {
  if (!report.reason.empty()) return report.reason;
  std::vector<std::string> missed;
  const reported::Coverage coverage = report.coverage.value_or(reported::Coverage{});
  for (const GoalResult& goal : coverage.goals) {
    if (goal.status == GoalResult::Status::missed) missed.push_back(goal.name);
  }
  return missed.empty() ? "The run was inconclusive." : fmt::format("Missed goals: {}.", join(missed, "; "));
}

}  // namespace

std::string_view name_of(RunOutcome outcome) { return enum_names(outcome).at(static_cast<std::size_t>(outcome)); }

ExitCode exit_code_of(RunOutcome outcome) {
  if (outcome == RunOutcome::passed) return exit_pass;
  if (outcome == RunOutcome::failed) return exit_wrong_design;
  return outcome == RunOutcome::error ? exit_bad_input : exit_inconclusive;
}

std::string utc_time(double seconds_ago) {
  const std::time_t then = std::time(nullptr) - static_cast<std::time_t>(seconds_ago);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", std::gmtime(&then))};
}

JudgedRun judged_by_report(std::string name, std::optional<Report> report) {
  JudgedRun run{.name = std::move(name), .outcome = RunOutcome::inconclusive, .report = std::move(report)};
  run.seconds = run.report ? run.report->run_seconds : 0;
  run.started = utc_time(run.seconds);
  if (!run.report) {
    run.message = "The run left no verdict.";
  } else if (run.report->verdict == Verdict::pass) {
    run.outcome = RunOutcome::passed;
  } else if (run.report->verdict == Verdict::fail) {
    run.outcome = RunOutcome::failed;
    if (run.report->failure) run.message = run.report->failure->text;
  } else {
    run.message = why_inconclusive(*run.report);
  }
  return run;
}

JudgedRun judged_by_result(std::string name, Value result) {
  std::optional<Report> report;
  try {
    report = read_report(result);
  } catch (const InputError&) {
    result = {};
  }
  JudgedRun run = judged_by_report(std::move(name), std::move(report));
  run.result = std::move(result);
  return run;
}

RunOutcome overall(const std::vector<JudgedRun>& runs) {
  return runs.empty() ? RunOutcome::not_run : std::ranges::max_element(runs, {}, &JudgedRun::outcome)->outcome;
}

std::string tally(const std::vector<JudgedRun>& runs) {
  std::map<RunOutcome, int> counts{{RunOutcome::passed, 0}};
  int expected = 0;
  for (const JudgedRun& run : runs) {
    ++counts[run.outcome];
    expected += run.expects_failure && run.outcome == RunOutcome::passed ? 1 : 0;
  }
  std::string text;
  for (const auto& [outcome, count] : counts) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name_of(outcome));
    if (outcome == RunOutcome::passed && expected > 0) text += fmt::format(" ({} by failing as expected)", expected);
  }
  return text;
}

}  // namespace bitexact
