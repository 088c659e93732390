#include "tb/regress/suite.hpp"

#include <span>

#include "tb/tests/support.hpp"

namespace bitexact {
namespace {

Suite suite_of(const test::Workspace& folder, const std::string& text) {
  folder.write("adder/design.toml", "");
  return read_suite(folder.write("nightly.toml", text));
}

std::vector<std::string> names_in(const Suite& suite) {
  std::vector<std::string> names;
  for (const PlannedRun& run : suite.runs) names.push_back(run.name);
  return names;
}

TEST_CASE("a suite crosses parameters, contracts and seeds") {
  const test::Workspace folder;
  const Suite suite = suite_of(folder, R"(
    [defaults]
    seeds = [7, 9]
    timeout = 5
    [[check]]
    design = "adder/design.toml"
    parameters = [{ Rows = [1, 3] }, { Cols = 2 }]
    set = { bias = [-5, 5] }
    sweep = { rounding = ["floor", "odd"] }
    cases = 10
    [[prove]]
    design = "adder/design.toml"
    expect = { kind = "shift" }
  )");
  REQUIRE(suite.runs.size() == 3 * 2 * 2 + 1);
  CHECK(suite.name == "nightly");
  CHECK(suite.runs[0].name == "check adder Rows=1 bias=[-5,5] rounding=floor seed=7");
  CHECK(suite.runs[11].name == "check adder Cols=2 bias=[-5,5] rounding=odd seed=9");
  CHECK(join(std::span(suite.runs[11].words).subspan(2), "|") ==
        "-P|Cols=2|--set|bias=[-5, 5]|--set|rounding=odd|--seed|9|--cases|10");
  CHECK(suite.runs[12].name == "prove adder");
  CHECK(suite.runs[12].timeout == 5);
  CHECK(suite.runs[12].expected_failure.value().kind == "shift");
}

TEST_CASE("the corpus runs first, and a filter picks runs by name") {
  const test::Workspace folder;
  for (const char* name : {"cases/b.json", "cases/a.json", "cases/README.md"}) folder.write(name, "");
  Suite suite = suite_of(folder, "corpus = 'cases'\n[[check]]\nseeds = 2");
  CHECK(join(names_in(suite)) == "corpus a.json, corpus b.json, check seed=1, check seed=2");
  keep_matching(suite, {"check*2", "a.json"});
  CHECK(join(names_in(suite)) == "corpus a.json, check seed=2");
  CHECK_THROWS_AS(keep_matching(suite, {"check", "chekc"}), InputError);
}

TEST_CASE("a suite saved on Windows is the same suite") {
  const test::Workspace folder;
  CHECK(suite_of(folder, "\xEF\xBB\xBF[[check]]\r\nseeds = 2\r\n").digest ==
        suite_of(folder, "[[check]]\nseeds = 2").digest);
}

TEST_CASE("a wrong suite is refused with its place and cause") {
  const test::Workspace folder;
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "the suite has no runs"},
      {"version = 2", "version 1"},
      {"[[check]]\nseed = 1", "the nearest known key is 'seeds'"},
      {"[[check]]\nseeds = []", "nightly.toml:2:9: error: this list is empty"},
      {"[[check]]\ndesign = 'nowhere.toml'", "nightly.toml:2:10: error: there is no"},
      {"[[check]]\nexpect = 'failure'", "not something to expect"},
      {"[[check]]\ntimeout = 0", "above 0"},
      {"[[check]]\n[[check]]", "two runs are called 'check'"},
      {"[[prove]]", "'design' is missing"},
      {"[[check]]\nseeds = 5001\nstalls = [0, 50]", "limit of 10,000 runs"},
  }));
  std::string report;
  try {
    suite_of(folder, text);
  } catch (const InputError& error) {
    report = error.report();
  }
  CHECK_THAT(report, ContainsSubstring(message));
}

TEST_CASE("a run's folder is plain, and differs where names do") {
  CHECK(file_name_for("../a\"; rm <b>").starts_with("___a___rm__b_-"));
  CHECK(file_name_for("x=-1") != file_name_for("x=+1"));
}

}  // namespace
}  // namespace bitexact
