#include "tb/report/junit.hpp"

#include <algorithm>

#include "tb/report/markup.hpp"

namespace bitexact {
namespace {

struct TestCase {
  enum class Mark { pass, failure, error, skipped };

  std::string name;
  Mark mark = Mark::pass;
  std::string message;
};
using Mark = TestCase::Mark;

// Of the element that a test case has inside it.
const char* element_for(Mark mark) {
  switch (mark) {
    case Mark::failure: return "failure";
    case Mark::error: return "error";
    case Mark::skipped: return "skipped";
    case Mark::pass: break;
  }
  throw std::logic_error("element_for: a pass has no element");
}

Mark mark_of(RunOutcome outcome) {
  if (outcome == RunOutcome::passed) return Mark::pass;
  return outcome == RunOutcome::failed ? Mark::failure : Mark::error;
}

bool fails_at(const JudgedRun& run, Failure::Stage stage) {
  return run.failure() != nullptr && run.failure()->stage == stage;
}

TestCase value_stage(const JudgedRun& run, Failure::Stage stage, const StageCount& count) {
  const std::string name(name_of(stage));
  if (fails_at(run, stage)) return {.name = name, .mark = Mark::failure, .message = run.message};
  // Where raw sums are hidden, the outputs are where a wrong sum shows.
  if (run.outcome == RunOutcome::failed && count.mismatches > 0)
    return {.name = name,
            .mark = Mark::failure,
            .message = fmt::format("{} of {} values differ.", count.mismatches, count.compared)};
  if (count.compared > 0) return {.name = name};
  return {.name = name, .mark = Mark::skipped, .message = "No such values were observed."};
}

TestCase protocol_stage(const JudgedRun& run) {
  if (fails_at(run, Failure::Stage::protocol))
    return {.name = "protocol", .mark = Mark::failure, .message = run.message};
  if (run.report->cycles > 0) return {.name = "protocol"};
  return {.name = "protocol", .mark = Mark::skipped, .message = "Nothing was simulated."};
}

std::vector<TestCase> test_cases(const JudgedRun& run) {
  const Mark mark = mark_of(run.outcome);
  if (run.expects_failure) return {{.name = "fails as expected", .mark = mark, .message = run.message}};
  if (!run.report) return {{.name = "verdict", .mark = mark, .message = run.message}};

  const Report& report = *run.report;
  std::vector<TestCase> cases{value_stage(run, Failure::Stage::raw, report.raw),
                              value_stage(run, Failure::Stage::output, report.out), protocol_stage(run)};
  // What the stages do not tell: a proof, a missed goal, a fault whose stage is not settled.
  const bool told = std::ranges::count(cases, mark, &TestCase::mark) > 0;
  if (!told || report.proof || fails_at(run, Failure::Stage::unobserved))
    cases.push_back({.name = "verdict", .mark = mark, .message = run.message});
  if (!report.not_checked) return cases;
  for (const reported::Unchecked& op : *report.not_checked) {
    if (!op.reason.empty())
      cases.push_back(
          {.name = "layer " + op.name, .mark = Mark::skipped, .message = "Not checked: " + op.reason + "."});
  }
  return cases;
}

std::string details(const JudgedRun& run, const TestCase& test) {
  std::string text = test.message;
  if (const Failure* failure = run.failure(); failure != nullptr && !failure->replay.empty())
    text += "\nreplay: " + failure->replay;
  if (!run.command.empty()) text += "\nrun again: " + run.command;
  return text;
}

void add_suite(Element root, std::string_view title, const JudgedRun& run, size_t id) {
  const std::vector<TestCase> cases = test_cases(run);
  const auto marked = [&](Mark mark) { return std::ranges::count(cases, mark, &TestCase::mark); };
  const Element suite = root.add("testsuite").set("name", run.name).set("package", title).set("id", id);
  suite.set("tests", cases.size()).set("failures", marked(Mark::failure)).set("errors", marked(Mark::error));
  suite.set("skipped", marked(Mark::skipped)).set("time", fmt::format("{:.3f}", run.seconds));
  suite.set("timestamp", run.started.empty() ? utc_time() : run.started).set("hostname", "localhost");

  const Element properties = suite.add("properties");
  if (const auto& report = run.report) {
    for (const auto& [key, value] : {std::pair{"seed", report->seed}, {"cases", report->cases}, {"macs", report->macs}})
      properties.add("property").set("name", key).set("value", value);
  }
  for (const TestCase& test : cases) {
    const Element element = suite.add("testcase").set("name", test.name).set("classname", run.name);
    element.set("time", fmt::format("{:.3f}", run.seconds / static_cast<double>(cases.size())));
    if (test.mark == Mark::pass) continue;
    const Element mark =
        element.add(element_for(test.mark)).set("message", test.message.substr(0, test.message.find('\n')));
    if (test.mark == Mark::skipped) continue;
    mark.set("type", run.failure() != nullptr ? name_of(run.failure()->kind) : name_of(run.outcome))
        .text(details(run, test));
  }
  suite.add("system-out").text(run.command);
  suite.add("system-err");
}

}  // namespace

std::string junit_xml(std::string_view title, const std::vector<JudgedRun>& runs) {
  pugi::xml_document document;
  const Element root = Element(document).add("testsuites");
  for (size_t id = 0; id < runs.size(); ++id) add_suite(root, title, runs[id], id);
  return serialise(document, pugi::format_default);
}

}  // namespace bitexact
