#include "tb/report/junit.hpp"

#include <algorithm>

#include "tb/report/markup.hpp"

namespace bitexact {
namespace {

struct TestCase {
  std::string name;
  std::string mark;  // "failure", "error", "skipped", or empty for a pass.
  std::string message;
};

TestCase value_stage(const JudgedRun& run, const std::string& stage, const std::string& counts) {
  if (text_at(run.result, "/failure/stage") == stage) return {stage, "failure", run.message};
  if (run.outcome == RunOutcome::failed && number_at(run.result, counts + "/mismatches") > 0) {
    // Where raw sums are hidden, the outputs are where a wrong sum shows.
    return {stage, "failure",
            fmt::format("{} of {} values differ.", text_at(run.result, counts + "/mismatches"),
                        text_at(run.result, counts + "/compared"))};
  }
  if (number_at(run.result, counts + "/compared") > 0) return {stage, "", ""};
  return {stage, "skipped", "No such values were observed."};
}

TestCase protocol_stage(const JudgedRun& run) {
  if (text_at(run.result, "/failure/stage") == "protocol") return {"protocol", "failure", run.message};
  if (number_at(run.result, "/cycles") > 0) return {"protocol", "", ""};
  return {"protocol", "skipped", "Nothing was simulated."};
}

std::vector<TestCase> test_cases(const JudgedRun& run) {
  const std::string mark = run.outcome == RunOutcome::passed   ? ""
                           : run.outcome == RunOutcome::failed ? "failure"
                                                               : "error";
  if (run.expects_failure) return {{"fails as expected", mark, run.message}};
  if (!has(run.result, "/verdict")) return {{"verdict", mark, run.message}};

  std::vector<TestCase> cases{value_stage(run, "raw", "/raw"), value_stage(run, "output", "/out"), protocol_stage(run)};
  // What the stages do not tell: a proof, a missed goal, a fault whose stage is not settled.
  const bool told = std::ranges::count(cases, mark, &TestCase::mark) > 0;
  if (!told || has(run.result, "/proof") || text_at(run.result, "/failure/stage") == "unobserved")
    cases.push_back({"verdict", mark, run.message});
  for (const Value& op : items_at(run.result, "/not_checked")) {
    const std::string reason = text_at(op, "/reason");
    if (!reason.empty()) cases.push_back({"layer " + text_at(op, "/name"), "skipped", "Not checked: " + reason + "."});
  }
  return cases;
}

std::string details(const JudgedRun& run, const TestCase& test) {
  std::string text = test.message;
  if (const std::string replay = text_at(run.result, "/failure/replay"); !replay.empty()) text += "\nreplay: " + replay;
  if (!run.command.empty()) text += "\nrun again: " + run.command;
  return text;
}

void add_suite(Element root, std::string_view title, const JudgedRun& run, size_t id) {
  const std::vector<TestCase> cases = test_cases(run);
  const auto marked = [&](const char* mark) { return std::ranges::count(cases, mark, &TestCase::mark); };
  const Element suite = root.add("testsuite").set("name", run.name).set("package", title).set("id", id);
  suite.set("tests", cases.size()).set("failures", marked("failure")).set("errors", marked("error"));
  suite.set("skipped", marked("skipped")).set("time", fmt::format("{:.3f}", run.seconds));
  suite.set("timestamp", run.started.empty() ? utc_time() : run.started).set("hostname", "localhost");

  const Element properties = suite.add("properties");
  for (const std::string key : {"seed", "cases", "macs"}) {
    const std::string value = text_at(run.result, "/" + key);
    if (!value.empty()) properties.add("property").set("name", key).set("value", value);
  }
  for (const TestCase& test : cases) {
    const Element element = suite.add("testcase").set("name", test.name).set("classname", run.name);
    element.set("time", fmt::format("{:.3f}", run.seconds / static_cast<double>(cases.size())));
    if (test.mark.empty()) continue;
    const Element mark = element.add(test.mark.c_str()).set("message", test.message.substr(0, test.message.find('\n')));
    if (test.mark == "skipped") continue;
    const std::string kind = text_at(run.result, "/failure/kind");
    mark.set("type", kind.empty() ? name_of(run.outcome) : std::string_view(kind)).text(details(run, test));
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
