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

TEST_CASE("the man page has each command with its options, and so has the manual's list") {
  const Workspace work;
  const std::string page = work.run({"--man"}).output, help = work.run({"--help"}).output;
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
