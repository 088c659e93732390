// `bitexact mutate`, as a user runs it.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

Run mutate(const Workspace& workspace, const std::string& design, Words arguments = {}) {
  arguments.insert(arguments.begin(), {"mutate", in_repository(design), "--no-wave", "--jobs", "1", "--mutants", "40",
                                       "--cases", "2000", "--timeout", "600"});
  return workspace.run_for_result(arguments);
}

TEST_CASE("mutate kills nearly all mutants, fewer with a poor stimulus, and calls no killable one equivalent") {
  const Workspace workspace;
  const std::string design = GENERATE("rtl/bx_saturate.toml", "examples/hls_dot/design.toml");
  const Run full = mutate(workspace, design);
  INFO(full.output);
  REQUIRE(full.status == 0);
  CHECK(full.count("mutants", "total") == 40);
  CHECK(full.count("mutants", "killed") + full.count("mutants", "equivalent") + full.count("mutants", "survived") ==
        40);
  CHECK(full.count("mutants", "survived") <= 2);

  const Run poor = mutate(workspace, design, {"--stimulus", "uniform", "--cases", "1", "--min-score", "95"});
  INFO(poor.output);
  CHECK(poor.status == 3);
  CHECK(poor.result.at("reason").text() == "the score is below 95%");  // Its missed goals alone would give exit 3.
  REQUIRE(poor.count("mutants", "survived") > full.count("mutants", "survived") + 2);
  // What the full stimulus kills now reaches the prover, which must not clear any of it.
  CHECK(poor.count("mutants", "equivalent") == full.count("mutants", "equivalent"));
  const Value& survivor = poor.result.at("mutants").at("survivors").items().back();
  CHECK(survivor.at("file").text().ends_with(".sv"));
  CHECK(survivor.at("line").integer() > 10);
}

TEST_CASE("mutate tries no mutant on a design that fails as it is") {
  const Workspace workspace;
  const Run run = mutate(workspace, "rtl/bx_saturate.toml", {"--tie", "force_min_i=1"});
  INFO(run.output);
  CHECK(run.status == 1);
  CHECK(run.result.find("mutants") == nullptr);
}

TEST_CASE("mutate refuses a netlist that fails where its RTL passes") {
  const Run run = Workspace().run({"mutate", in_repository("tb/tests/designs/provable.toml"), "--tie", "fault=9",
                                   "--mutants", "1", "--cases", "100"});
  INFO(run.output);
  CHECK(run.status == 2);
  CHECK(run.output.find("fails without any mutant") != std::string::npos);
}

}  // namespace
}  // namespace bitexact::test
