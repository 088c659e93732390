// Arguments, as a shell hands them over.
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

TEST_CASE("an empty argument is refused, and never stands for the default") {
  const Workspace work;
  const std::string model = in_repository("examples/network/shapes.npz");
  for (const auto& [words, message] : {std::pair{Words{"check", ""}, "DESIGN.toml is empty"},
                                       {{"check", "--vectors", ""}, "--vectors is empty"},
                                       {{"model", model, "--design", ""}, "--design is empty"}}) {
    const Run run = work.run(words);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(message));
  }
}

TEST_CASE("the formula of the built-in engine follows its parameters, as its check does") {
  const Run run = Workspace().run({"formula", "-P", "MultiplierWidth=16"});
  CHECK(run.status == exit_pass);
  CHECK_THAT(run.output, ContainsSubstring("# multiplier: [0, 32767]"));
}

TEST_CASE("a draft that puts packages first keeps the lists and the C files") {
  const Workspace work;
  work.write("top.sv", "module top(input [`W-1:0] a, output [7:0] y); assign y = a + p::K; endmodule\n");
  work.write("p.sv", "package p; localparam K = 1; endpackage\n");
  work.write("macros.f", "+define+W=8\n");
  work.write("model.c", "int twice(int v) { return 2 * v; }\n");
  CHECK_THAT(work.run({"init", "macros.f", "top.sv", "p.sv", "model.c"}).output,
             ContainsSubstring(R"(sources = ["p.sv", "top.sv", "macros.f", "model.c"])"));
}

TEST_CASE("the man page has each command with its options, and so has the manual's list") {
  const Workspace work;
  const std::string page = work.run({"--man"}).output;
  const std::string help = work.run({"--help"}).output;
  CHECK_THAT(page, ContainsSubstring(R"(.SS \&export [DESIGN.toml] \-\-out DIR)") &&
                       ContainsSubstring(R"(\fB\&\-\-seed\fR \fI\&N\fR)") &&
                       ContainsSubstring(R"(\fB\&\-\-json\fR\fI\&\fR)"));
  const std::string list = read_file(in_repository("docs/commands.md"));
  for (const std::string& line : split(help.substr(lower_case(help).find("subcommands:")), "\n")) {
    if (!line.starts_with("  ") || line[2] == ' ') continue;
    CHECK_THAT(page, ContainsSubstring(R"(.SS \&)" + split(line).front()));
    CHECK_THAT(list, ContainsSubstring("| `" + split(line).front()));
  }
}

}  // namespace
}  // namespace bitexact::test
