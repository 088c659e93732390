#include "tb/regress/judge.hpp"

#include "tb/support/folded_json.hpp"

namespace bitexact {
namespace {

std::string last_words(std::string_view output) {
  constexpr std::size_t longest = 2000;
  output = trim(output);
  return output.size() <= longest ? std::string(output) : "..." + std::string(output.substr(output.size() - longest));
}

void hold_against(const ExpectedFailure& expected, JudgedRun& run) {
  if (run.outcome == RunOutcome::passed) {
    run.outcome = RunOutcome::failed;
    run.message = "This run is expected to fail, and it passed.";
  } else if (run.outcome == RunOutcome::failed) {
    const Failure* failure = run.failure();
    for (const auto& [key, wanted, found] :
         {std::tuple{"stage", expected.stage, failure != nullptr ? name_of(failure->stage) : ""},
          {"kind", expected.kind, failure != nullptr ? name_of(failure->kind) : ""}}) {
      if (wanted.empty() || wanted == found) continue;
      run.message =
          fmt::format("This run is expected to fail with {} '{}', not '{}'.\n{}", key, wanted, found, run.message);
      return;
    }
    run.outcome = RunOutcome::passed;
  }
}

}  // namespace

JudgedRun judge_run(const PlannedRun& plan, const Finished& finished, Value result) {
  JudgedRun run = judged_by_result(plan.name, std::move(result));
  run.expects_failure = plan.expected_failure.has_value();
  run.seconds = finished.seconds;
  run.started = utc_time(run.seconds);
  if (finished.timed_out) {
    run.outcome = RunOutcome::timed_out;
    run.message = fmt::format("Stopped at its time limit of {} s; `timeout` in the suite sets it.", plan.timeout);
    run.result = {};
    run.report.reset();
  } else if (!run.report || finished.status != exit_code_of(run.outcome)) {
    run.outcome = RunOutcome::error;
    run.message = last_words(finished.output);
    if (finished.status != exit_bad_input) {
      run.message =
          fmt::format("Ended with status {} and no result that says the same.\n{}", finished.status, run.message);
    }
    run.result = {};
    run.report.reset();
  } else if (plan.expected_failure) {
    hold_against(*plan.expected_failure, run);
  }
  if (!run.result.is(Value::Kind::nothing)) run.result = folded(run.result);
  return run;
}

}  // namespace bitexact
