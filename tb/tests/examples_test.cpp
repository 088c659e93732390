// The examples do what their README says, and are clean RTL.
#include "tb/design/design.hpp"
#include "tb/tests/support.hpp"

namespace bitexact::test {

TEST_CASE("each example is clean under -Wall, is listed, and passes unless it says it is wrong") {
  const std::string readme = read_file(in_repository("examples/README.md"));
  int count = 0;
  for (const fs::directory_entry& folder : fs::directory_iterator(in_repository("examples"))) {
    const std::string name = folder.path().filename();
    const fs::path design = folder.path() / "design.toml";
    if (name == "network" || !fs::exists(design)) continue;
    INFO(name);
    ++count;
    CHECK_THAT(readme, ContainsSubstring("(" + name + ")"));

    const bool is_vhdl = name.starts_with("vhdl_");
    if (is_vhdl && !find_program("ghdl")) continue;
    const Sources sources = read_design_file(design).sources;
    Words lint{"verilator", "--lint-only", "-Wall", "--top-module", sources.top};
    for (const fs::path& file : sources.files) lint.push_back(file.filename());
    const Finished linted = is_vhdl ? Finished{} : run_command({lint, folder.path()});
    const Run run = Workspace().check(design);
    INFO(linted.output << run.output);
    CHECK(linted.status == 0);
    CHECK(run.status == (name == "wrong_rounding" ? exit_wrong_design : exit_pass));
  }
  CHECK(count >= 7);
}

TEST_CASE("the tutorial's bug is found, and its mend passes") {
  const Workspace workspace;
  const fs::path example = in_repository("examples/wrong_rounding");
  const Run wrong = workspace.check(example / "design.toml");
  CHECK(wrong.failure("stage") == "output");
  CHECK(wrong.failure("behaves_as") == R"({ rounding = "half_up" })");
  CHECK(wrong.count("raw", "mismatches") == 0);

  const std::string bug = "assign round_up = dropped >= 64'h8000_0000_0000_0000;",
                    mend = "assign round_up = dropped[63] && (dropped[62:0] != 0 || quotient[0]);";
  CHECK_THAT(read_file(in_repository("docs/tutorial.md")), ContainsSubstring(bug) && ContainsSubstring(mend));
  workspace.write("neuron.sv", replace_all(read_file(example / "neuron.sv"), bug, mend));
  CHECK(workspace.check(workspace.write("design.toml", read_file(example / "design.toml"))).status == exit_pass);
}

TEST_CASE("identify lists only contracts that the design passes under too") {
  const Run run = Workspace().run({"identify", in_repository("examples/wrong_rounding/design.toml")});
  CHECK_THAT(run.output, ContainsSubstring(R"(rounding = "half_up")") && ContainsSubstring(R"(recipe = "single")"));
  CHECK_THAT(run.output, !ContainsSubstring("uint24"));
  // 64 * 128 * 128 and a bias of 16 bits need 22.
  CHECK_THAT(run.output, ContainsSubstring(R"("int22", with acc_overflow = "wrap")") && !ContainsSubstring("int21"));
}

}  // namespace bitexact::test
