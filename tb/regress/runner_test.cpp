// Running, judging and merging, with a script that stands in for bitexact and ends as each test tells it to.
#include "tb/regress/runner.hpp"

#include <unistd.h>

#include <csignal>

#include "tb/tests/support.hpp"

namespace bitexact {
namespace {

// Its arguments are VERDICT STATUS --out FOLDER ....
constexpr std::string_view stand_in = R"(#!/bin/sh
case $1 in
  hang) exec sleep 60 ;;
  interrupt) kill -TERM "${SUITE_PID:?}"; exec sleep 60 ;;
  silent) echo 'no such port' ;;
  *) mkdir -p "$4"; echo "{\"verdict\": \"$1\", \"failure\": {\"stage\": \"raw\"}}" > "$4/result.json" ;;
esac
exit $2
)";

PlannedRun ending(const std::string& verdict, int status, std::optional<ExpectedFailure> expected = {}) {
  return {fmt::format("{} {}", verdict, status),
          {verdict, std::to_string(status)},
          verdict == "hang" ? 0.01 : 60,
          std::move(expected)};
}

SuiteResult run_in(const test::Workspace& scratch, const std::string& out, std::vector<PlannedRun> runs,
                   Shard shard = {}) {
  const fs::path program = scratch.write("program", stand_in);
  fs::permissions(program, fs::perms::owner_all);
  ResultsFolder folder(scratch.path() / out);
  return run_suite({.name = "suite", .runs = std::move(runs)},
                   {.program = program, .shard = shard, .progress = [](const std::string&) {}}, folder);
}

RunOutcome outcome_of(const PlannedRun& run) { return run_in(test::Workspace(), "out", {run}).runs.at(0).outcome; }

TEST_CASE("a run passes only if its exit code and its result agree") {
  CHECK(outcome_of(ending("pass", 0)) == RunOutcome::passed);
  CHECK(outcome_of(ending("fail", 1)) == RunOutcome::failed);
  CHECK(outcome_of(ending("inconclusive", 3)) == RunOutcome::inconclusive);
  CHECK(outcome_of(ending("pass", 2)) == RunOutcome::error);
  CHECK(outcome_of(ending("fail", 0)) == RunOutcome::error);
  CHECK(outcome_of(ending("silent", 0)) == RunOutcome::error);
  CHECK(outcome_of(ending("hang", 0)) == RunOutcome::timed_out);
  CHECK(run_in(test::Workspace(), "out", {ending("silent", 2)}).runs.at(0).message == "no such port");
}

TEST_CASE("an expected failure must fail, and in the way expected") {
  CHECK(outcome_of(ending("fail", 1, ExpectedFailure{})) == RunOutcome::passed);
  CHECK(outcome_of(ending("fail", 1, ExpectedFailure{.stage = "raw"})) == RunOutcome::passed);
  CHECK(outcome_of(ending("fail", 1, ExpectedFailure{.stage = "output"})) == RunOutcome::failed);
  CHECK(outcome_of(ending("fail", 1, ExpectedFailure{.kind = "bias"})) == RunOutcome::failed);
  CHECK(outcome_of(ending("pass", 0, ExpectedFailure{})) == RunOutcome::failed);
  CHECK(outcome_of(ending("silent", 2, ExpectedFailure{})) == RunOutcome::error);
  CHECK(outcome_of(ending("hang", 1, ExpectedFailure{})) == RunOutcome::timed_out);
}

TEST_CASE("the result of an earlier run does not count for this one") {
  const test::Workspace scratch;
  const PlannedRun run = ending("silent", 0);
  ResultsFolder(scratch.path() / "out/runs" / file_name_for(run.name)).write("result.json", R"({"verdict": "pass"})");
  CHECK(run_in(scratch, "out", {run}).exit_code() == exit_bad_input);
}

TEST_CASE("an interrupted suite keeps what has finished, and does not pass") {
  const test::Workspace scratch;
  Child suite([&](int) {
    setenv("SUITE_PID", std::to_string(getpid()).c_str(), 1);
    return run_in(scratch, "out", {ending("pass", 0), ending("interrupt", 0)}).exit_code();
  });
  CHECK(suite.wait() == 128 + SIGTERM);
  const SuiteResult kept = read_suite_result(scratch.path() / "out");
  CHECK(tally(kept.runs) == "1 passed, 1 not run");
  CHECK(kept.exit_code() == exit_inconclusive);
}

TEST_CASE("shards merge into the whole, and a missing, doubled or foreign one is noticed") {
  const test::Workspace scratch;
  const std::vector runs{ending("pass", 0), ending("fail", 1), ending("inconclusive", 3), ending("silent", 2)};
  for (const std::size_t number : {1, 2, 3}) run_in(scratch, std::to_string(number), runs, {number, 3});
  run_in(scratch, "foreign", {runs[1], runs[0]}, {2, 3});
  const auto merged = [&](std::vector<fs::path> shards) {
    for (fs::path& shard : shards) shard = scratch.path() / shard;
    return merge_shards(shards);
  };
  CHECK(suite_summary(merged({"3", "1", "2"}), "out") == suite_summary(run_in(scratch, "whole", runs), "out"));
  CHECK(merged({"1", "3"}).runs.at(1).message == "Shard 2/3 is missing.");
  CHECK_THROWS_AS(merged({"1", "2", "2"}), InputError);
  CHECK_THROWS_AS(merged({"1", "foreign", "3"}), InputError);
  CHECK_THROWS_AS(merged({"1", "whole"}), InputError);
}

TEST_CASE("a shard is I/N, counted from 1") {
  CHECK(Shard::parse("2/3").takes(4));
  for (const char* wrong : {"0/3", "4/3", "1", "1/", "/3", "a/b", "1/2/3", "-1/3"}) {
    CHECK_THROWS_AS(Shard::parse(wrong), InputError);
  }
}

}  // namespace
}  // namespace bitexact
