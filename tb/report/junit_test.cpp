#include "tb/report/junit.hpp"

#include <pugixml.hpp>

#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// "raw:pass output:failure ...", from the XML of one run.
std::string marks_of(const JudgedRun& run) {
  pugi::xml_document document;
  REQUIRE(document.load_string(junit_xml("suite", {run}).c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  CHECK(suite.attribute("failures").as_uint() == suite.select_nodes("testcase/failure").size());
  CHECK(suite.attribute("errors").as_uint() == suite.select_nodes("testcase/error").size());
  std::vector<std::string> marks;
  for (const pugi::xml_node test : suite.children("testcase")) {
    marks.push_back(
        fmt::format("{}:{}", test.attribute("name").value(), test.first_child() ? test.first_child().name() : "pass"));
  }
  return join(marks, " ");
}

JudgedRun run_with(Verdict verdict, std::uint64_t raw_compared, std::uint64_t raw_wrong, std::uint64_t out_wrong,
                   std::optional<Failure::Stage> stage = {}) {
  Report report{.verdict = verdict,
                .cycles = 100,
                .raw = {.compared = raw_compared, .mismatches = raw_wrong},
                .out = {.compared = 8, .mismatches = out_wrong}};
  if (stage) report.failure = Failure{.stage = *stage};
  return judged_by_report("run", report);
}

TEST_CASE("JUnit has raw, output and protocol as separate test cases") {
  CHECK(marks_of(run_with(Verdict::pass, 8, 0, 0)) == "raw:pass output:pass protocol:pass");
  CHECK(marks_of(run_with(Verdict::pass, 0, 0, 0)) == "raw:skipped output:pass protocol:pass");
  CHECK(marks_of(run_with(Verdict::fail, 8, 1, 0, Failure::Stage::raw)) == "raw:failure output:pass protocol:pass");
  CHECK(marks_of(run_with(Verdict::fail, 8, 0, 1, Failure::Stage::output)) == "raw:pass output:failure protocol:pass");
  CHECK(marks_of(run_with(Verdict::fail, 8, 1, 1, Failure::Stage::raw)) == "raw:failure output:failure protocol:pass");
  CHECK(marks_of(run_with(Verdict::fail, 8, 0, 0, Failure::Stage::protocol)) ==
        "raw:pass output:pass protocol:failure");
}

TEST_CASE("JUnit never shows a run as passed unless it did") {
  CHECK(marks_of(run_with(Verdict::inconclusive, 8, 0, 0)).ends_with("verdict:error"));
  CHECK(marks_of(run_with(Verdict::fail, 8, 0, 0, Failure::Stage::unobserved)).ends_with("verdict:failure"));
  CHECK(marks_of(judged_by_result("proof", Value::table({{"verdict", "pass"}}))).ends_with("verdict:pass"));
  CHECK(marks_of(judged_by_result("garbled", Value::table({{"verdict", "pass"}, {"raw", 1}}))) == "verdict:error");
  CHECK(marks_of(judged_by_result("nothing", {})) == "verdict:error");
  CHECK(marks_of({.name = "never started"}) == "verdict:error");
  CHECK(marks_of({.name = "passed", .expects_failure = true, .outcome = RunOutcome::failed}) ==
        "fails as expected:failure");
}

TEST_CASE("JUnit has a case for a proof, and skips each MAC layer that was not checked") {
  JudgedRun proof = run_with(Verdict::pass, 0, 0, 0), model = run_with(Verdict::pass, 8, 0, 0);
  proof.report->proof.emplace();
  CHECK(marks_of(proof) == "raw:skipped output:pass protocol:pass verdict:pass");
  model.report->not_checked = std::vector<reported::Unchecked>{{.name = "pool"}, {.name = "c", .reason = "float"}};
  CHECK(marks_of(model) == "raw:pass output:pass protocol:pass layer c:skipped");
}

TEST_CASE("JUnit keeps any name as text") {
  pugi::xml_document document;
  REQUIRE(document.load_string(junit_xml("suite", {{.name = "a\"; rm <b> \x1b[0m \xff é"}}).c_str()));
  CHECK(document.child("testsuites").child("testsuite").attribute("name").value() ==
        std::string("a\"; rm <b> \uFFFD[0m \uFFFD é"));
}

}  // namespace
}  // namespace bitexact
