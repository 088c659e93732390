#include "tb/report/judged_run.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>

namespace bitexact {
namespace {

std::string why_inconclusive(const Value& result) {
  std::vector<std::string> missed;
  for (const Value& goal : items_at(result, "/coverage/goals")) {
    if (text_at(goal, "/status") == "missed") missed.push_back(text_at(goal, "/name"));
  }
  if (std::string reason = text_at(result, "/reason"); !reason.empty()) return reason;
  return missed.empty() ? "The run was inconclusive." : fmt::format("Missed goals: {}.", join(missed, "; "));
}

}  // namespace

std::string_view name_of(RunOutcome outcome) {
  switch (outcome) {
    case RunOutcome::passed: return "passed";
    case RunOutcome::not_run: return "not run";
    case RunOutcome::inconclusive: return "inconclusive";
    case RunOutcome::timed_out: return "timed out";
    case RunOutcome::error: return "could not run";
    case RunOutcome::failed: return "failed";
  }
  throw std::logic_error("name_of: invalid RunOutcome");
}

ExitCode exit_code_of(RunOutcome outcome) {
  if (outcome == RunOutcome::passed) return exit_pass;
  if (outcome == RunOutcome::failed) return exit_wrong_design;
  return outcome == RunOutcome::error ? exit_bad_input : exit_inconclusive;
}

std::string utc_time(double seconds_ago) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::gmtime(std::time(nullptr) - static_cast<std::time_t>(seconds_ago)));
}

JudgedRun judged_by_result(std::string name, Value result) {
  JudgedRun run;
  run.name = std::move(name);
  run.seconds = number_at(result, "/run_seconds");
  run.started = utc_time(run.seconds);
  const std::string verdict = text_at(result, "/verdict");
  if (verdict == "pass") {
    run.outcome = RunOutcome::passed;
  } else if (verdict == "fail") {
    run.outcome = RunOutcome::failed;
    run.message = text_at(result, "/failure/text");
  } else {
    run.outcome = RunOutcome::inconclusive;
    run.message = why_inconclusive(result);
  }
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

const Value& part_at(const Value& result, std::string_view path) {
  static const Value absent;
  const Value* part = &result;
  for (const std::string& key : split(path, "/")) {
    part = part->is(Value::Kind::table) ? part->find(key) : nullptr;
    if (part == nullptr) return absent;
  }
  return *part;
}

const std::vector<Value>& items_at(const Value& result, std::string_view path) {
  static const std::vector<Value> none;
  const Value& part = part_at(result, path);
  return part.is(Value::Kind::list) ? part.items() : none;
}

bool has(const Value& result, std::string_view path) { return !part_at(result, path).is(Value::Kind::nothing); }

std::string text_at(const Value& result, std::string_view path) {
  const Value& part = part_at(result, path);
  if (part.is(Value::Kind::nothing)) return {};
  if (part.is(Value::Kind::integer)) return part.integer().str();
  return part.is(Value::Kind::text) ? part.text() : to_json(part, -1);
}

double number_at(const Value& result, std::string_view path) {
  return std::strtod(text_at(result, path).c_str(), nullptr);
}

std::string printable(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  const Value decoded = ascii ? Value(text) : parse_json(to_json(text), "");  // The JSON writer mends UTF-8.
  std::string clean;
  for (const char c : decoded.text()) {
    const bool control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
    clean += control ? std::string_view("\uFFFD") : std::string_view(&c, 1);
  }
  return replace_all(replace_all(clean, "\xEF\xBF\xBE", "\uFFFD"), "\xEF\xBF\xBF", "\uFFFD");
}

}  // namespace bitexact
