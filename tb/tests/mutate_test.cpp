// `bitexact mutate`, as a user runs it.
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

Run mutate(const Workspace& workspace, const std::string& design, const Words& arguments = {}) {
  const Words options = followed_by(split("--no-wave --jobs 1 --mutants 40 --cases 2000 --timeout 600"), arguments);
  return workspace.run_for_result(followed_by({"mutate", in_repository(design)}, options));
}

TEST_CASE("mutate kills nearly all mutants, fewer with a poor stimulus, and calls no killable one equivalent") {
  const Workspace workspace;
  const std::string design = GENERATE("rtl/bx_saturate.toml", "examples/hls_dot/design.toml");
  const Run full = mutate(workspace, design);
  INFO(full.output);
  REQUIRE(full.status == exit_pass);
  CHECK(full.count("mutants", "total") == 40);
  CHECK(full.count("mutants", "killed") + full.count("mutants", "equivalent") + full.count("mutants", "survived") ==
        40);
  CHECK(full.count("mutants", "survived") <= 2);

  const Run poor = mutate(workspace, design, {"--stimulus", "uniform", "--cases", "1", "--min-score", "95"});
  INFO(poor.output);
  CHECK(poor.status == exit_inconclusive);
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
  CHECK(run.status == exit_wrong_design);
  CHECK(run.result.find("mutants") == nullptr);
}

TEST_CASE("mutate fails a design whose synthesized text is wrong") {
  const Words fault = TestDesign("provable").arguments("InSynthesisOnly");
  const Run run = mutate(Workspace(), "tb/tests/designs/provable.toml", fault);
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
}

TEST_CASE("mutate does not blame the design for a simulator that gets the netlist wrong") {
  const Workspace workspace;
  workspace.write("top.sv",
                  "module top(input [7:0] d, output [7:0] q); assign q = (d + 8'd3) * 8'd3 * 8'd171 - 8'd3; endmodule");
  const fs::path design =
      workspace.write("design.toml", fmt::format("rtl = {{ top = 'top', sources = ['top.sv'] }}\n{}", byte_to_byte));
  // In the model of a netlist, this Verilator turns each multiplication into an addition.
  const auto [spared, status, words] =
      GENERATE(table<std::string, int, std::string>({{"-fno-life", exit_pass, "The fault is in the simulator"},
                                                     {"no build", exit_inconclusive, "Either a tool is at fault"}}));
  const std::string path = workspace.intercept_verilator(fmt::format(R"sh(case "$*" in *"{}"*) ;; *--cc*)
  for word; do
    shift
    if [ -f "$word" ] && grep -q bx_mutant "$word"; then
      sed 's/ \* / + /' "$word" > "$BITEXACT_CACHE/${{word##*/}}"
      word=$BITEXACT_CACHE/${{word##*/}}
    fi
    set -- "$@" "$word"
  done
esac)sh",
                                                                     spared));
  make_folder(workspace.path() / "cache");
  make_folder(cache_folder() / "python");
  fs::create_directory_symlink(cache_folder() / "python", workspace.path() / "cache/python");
  const Run run = workspace.run({"mutate", design, "--mutants", "4", "--jobs", "1"},
                                {path, "BITEXACT_CACHE=" + (workspace.path() / "cache").string()});
  INFO(run.output);
  CHECK(run.status == status);
  CHECK(run.says(words));
}

}  // namespace
}  // namespace bitexact::test
