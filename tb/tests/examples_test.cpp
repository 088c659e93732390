// The examples do what their README says.
#include "tb/tests/planted.hpp"

namespace bitexact::test {

TEST_CASE("each example is listed, and passes unless it says it is wrong") {
  const std::string readme = read_file(in_repository("examples/README.md"));
  int count = 0;
  for (const fs::directory_entry& folder : fs::directory_iterator(in_repository("examples"))) {
    const std::string name = folder.path().filename();
    const fs::path design = folder.path() / "design.toml";
    if (!fs::exists(design)) continue;
    INFO(name);
    ++count;
    CHECK_THAT(readme, ContainsSubstring("(" + name + ")"));

    if (name.starts_with("vhdl_") && !find_program("ghdl")) continue;
    const Run run = Workspace().check(design);
    INFO(run.output);
    CHECK(run.status == (name == "wrong_rounding" ? exit_wrong_design : exit_pass));
  }
  CHECK(count >= 12);
}

TEST_CASE("the tutorial's mend passes") {
  const Edit mend{"assign round_up = dropped >= 64'h8000_0000_0000_0000;",
                  "assign round_up = dropped[63] && (dropped[62:0] != 0 || quotient[0]);"};
  CHECK_THAT(read_file(in_repository("docs/tutorial.md")), ContainsSubstring(mend.from) && ContainsSubstring(mend.to));
  const Workspace workspace;
  CHECK(workspace.check(copy_example(workspace, "wrong_rounding", {}, {mend})).status == exit_pass);
}

TEST_CASE("identify lists only contracts that the design passes under too") {
  const Run run = Workspace().run({"identify", in_repository("examples/wrong_rounding/design.toml")});
  CHECK_THAT(run.output, ContainsSubstring(R"(rounding = "half_up")") && ContainsSubstring(R"(recipe = "single")"));
  CHECK_THAT(run.output, !ContainsSubstring("uint24"));
  // 64 * 128 * 128 and a bias of 16 bits need 22.
  CHECK_THAT(run.output, ContainsSubstring(R"("int22", with acc_overflow = "wrap")") && !ContainsSubstring("int21"));
}

}  // namespace bitexact::test
