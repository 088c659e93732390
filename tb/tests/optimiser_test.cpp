// Verilator's optimiser: a fault in it must not decide a verdict, and the user has the last word on it.
#include "tb/dut/elaborate.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

fs::path cancelling_design(const Workspace& workspace, const std::string& rtl_keys = "") {
  workspace.write("cancel.sv", R"(module cancel (input byte d, output byte q);
  wire t = (~d[1] ^ (d[1] | d[1])) ^ ((d[3] & d[3]) & (d[2] | d[4]));  // 1, but for d[4:2] = 3, 6 or 7.
  assign q = d + byte'(t) - byte'(d[4:2] != 3 && d[4:2] < 6);
endmodule
)");
  return workspace.write("design.toml", "[rtl]\n" + rtl_keys + R"(
top = "cancel"
sources = ["cancel.sv"]
)" + std::string(byte_to_byte));
}

}  // namespace

TEST_CASE("logic that Verilator 5.006 optimises wrongly passes") {
  const Workspace workspace;
  const Run run = workspace.check(cancelling_design(workspace));
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("a failure that only the optimised model shows is the simulator's, and a true one stands") {
  const Workspace workspace;
  const fs::path design = cancelling_design(workspace);
  // It miscompiles wherever it optimises, by reading another source.
  workspace.write("wrong.sv", "module cancel (input byte d, output byte q); assign q = d + 1; endmodule\n");
  const std::string path =
      workspace.intercept_verilator(R"(case "$*" in *" -O3 "*) exec "$REAL" wrong.sv "$@";; esac)");
  const Run run = workspace.run({"check", design, "--no-wave", "--cases", "100"}, {path});
  INFO(run.output);
  CHECK(run.status == exit_pass);
  CHECK_THAT(run.output, ContainsSubstring("The optimised model showed a failure"));
  CHECK(workspace.run({"check", design, "--no-wave", "--set", "zero_point=1"}, {path}).status == exit_wrong_design);
}

TEST_CASE("lint codes of a newer Verilator may stand in options and in waiver files") {
  const Workspace workspace;
  const fs::path design = cancelling_design(workspace, R"(verilator_args = ["-Wno-NOTINVENTEDYET", "waivers.vlt"])");
  workspace.write("waivers.vlt", "`verilator_config\nlint_off -rule NORTHISONE -file \"*\"\nlint_off -rule WIDTH\n");
  CHECK(load_design(design).netlist.top == "cancel");
}

TEST_CASE("an optimisation that the user turns off stays off") {
  const Workspace workspace;
  const fs::path log = workspace.path() / "arguments";
  // It notes how a model would be built, and builds none.
  const std::string path = workspace.intercept_verilator(
      fmt::format(R"(case "$*" in *--cc*) echo "$@" > {}; exit 1;; esac)", shell_word(log.string())));
  const Run run = workspace.run({"check", cancelling_design(workspace, R"(verilator_args = ["-fno-dfg"])")}, {path});
  REQUIRE(run.status == exit_bad_input);
  const std::string arguments = read_file(log);
  REQUIRE_THAT(arguments, ContainsSubstring(" -fno-dfg "));
  CHECK(arguments.rfind(" -O3 ") < arguments.find(" -fno-dfg "));
}

}  // namespace bitexact::test
