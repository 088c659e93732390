// The program survives any design and Ctrl-C, and takes RTL as it is found.
#include <fstream>

#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// A copy of tb/tests/designs/as_found. Gives its design file.
fs::path copy_as_found(const Workspace& workspace, const std::string& folder) {
  make_folder(workspace.path() / folder);
  fs::copy(in_repository("tb/tests/designs/as_found"), workspace.path() / folder, fs::copy_options::recursive);
  return workspace.path() / folder / "design.toml";
}

// How many processes have this entry in their environment.
int processes_with(const std::string& entry) {
  int count = 0;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    if (!Wide::parse(process.path().filename().string())) continue;
    std::ifstream environment(process.path() / "environ");
    for (std::string line; std::getline(environment, line, '\0');) count += line == entry ? 1 : 0;
  }
  return count;
}

// Sends SIGINT to the program alone after a while, and expects nothing that it started to be left.
void interrupt(const Workspace& workspace, const char* seconds, const Words& arguments) {
  const std::string marker = "BITEXACT_TEST_MARKER=" + workspace.path().string();
  const Words words = followed_by({"timeout", "--foreground", "--signal=INT", seconds, program(), "check"}, arguments);
  const Finished finished =
      run_command({.words = words, .folder = workspace.path(), .environment = {marker}, .seconds = 600});
  INFO(finished.output);
  CHECK(finished.status == 124);
  // A process that has been killed may take a moment to go.
  for (int wait = 0; wait < 50 && processes_with(marker) > 0; ++wait) std::ignore = run_command({{"sleep", "0.1"}});
  CHECK(processes_with(marker) == 0);
}

}  // namespace

TEST_CASE("a design that stops, crashes or never settles ends in a report") {
  const TestDesign unruly("unruly");
  const std::pair<Trial, const char*> rows[] = {
      {{"Finishes", "protocol"}, "$finish"},
      {{"Stops", "protocol assertion"}, "unruly.sv"},
      {{"Fatal", "protocol assertion"}, "x is -128"},
      {{"Errors", "protocol assertion"}, "x is -128"},
      {{"UniqueCaseFails", "protocol assertion"}, "unruly.sv"},
      {{"Crashes", "protocol"}, "crashed"},
      {{"Aborts", "protocol"}, "crashed"},
      {{"Exits", "protocol"}, "exit code 0"},
      {{"Oscillates", "protocol hang"}, "combinational loop"},
      {{"Spins --jobs 1", "protocol hang"}, "endless loop"},
  };
  for (const auto& [trial, text] : rows) CHECK_THAT(unruly.expect(trial).failure("text"), ContainsSubstring(text));
}

TEST_CASE("what a design prints neither fails it nor gets into the JSON") {
  const TestDesign unruly("unruly");
  unruly.expect({"Warns", "pass"});
  const std::string output = unruly.expect({"Chatters --json", "pass"}).output;
  CHECK_THAT(output, !ContainsSubstring("chatter\""));
}

TEST_CASE("the case that crashed a design crashes it again") {
  const TestDesign unruly("unruly");
  const Workspace& workspace = unruly.workspace();
  REQUIRE(unruly.check("Crashes").status == exit_wrong_design);
  CHECK(workspace.run({"replay", "out/case.json"}).status == exit_wrong_design);
  CHECK(workspace.run({"replay", "out/case.json", "--tie", "fault=0", "--no-wave"}).status == exit_pass);
}

TEST_CASE("Ctrl-C leaves no process behind and no broken cache") {
  const Workspace workspace;
  const std::string design = copy_as_found(workspace, "rtl");
  for (const char* seconds : {"0.1", "0.5", "1"}) interrupt(workspace, seconds, {design, "--seconds", "600"});
  CHECK(workspace.check(design).status == exit_pass);

  const TestDesign unruly("unruly");
  unruly.expect({"", "pass"});
  interrupt(workspace, "1", followed_by({unruly.path()}, unruly.arguments("Spins --out stopped")));
  CHECK_FALSE(fs::exists(workspace.path() / "stopped/result.json"));
}

TEST_CASE("runs at the same time do not disturb each other") {
  const Workspace workspace;
  const fs::path design = copy_as_found(workspace, "rtl");
  std::vector<Command> commands;
  for (const char* rounding : {"half_up", "floor", "half_up", "floor"}) {
    commands.push_back({{program(), "check", design, "--json", "--no-wave", "--cases", "2000", "--set",
                         std::string("rounding=") + rounding},
                        workspace.path()});
  }
  run_commands(commands, 4, [](std::size_t index, const Finished& finished) {
    INFO(finished.output);
    CHECK(finished.status == (index % 2 == 0 ? exit_pass : exit_wrong_design));
  });
}

TEST_CASE("RTL builds as it is found, also in a folder with spaces") {
  const Workspace workspace;
  const fs::path design = copy_as_found(workspace, "my $design (v2)/the rtl");
  const Run run = workspace.check(design);
  INFO(run.output);
  CHECK(run.status == exit_pass);
  CHECK_THAT(run.output, ContainsSubstring("%Warning") && ContainsSubstring("the rtl/rtl/"));
  CHECK_THAT(run.output, !ContainsSubstring("TIMESCALEMOD"));

  // Each of these keys matters to the design.
  const std::string text = read_file(design);
  for (const Edit& edit :
       {Edit{"LOWEST = -128", "LOWEST = -127"}, Edit{"Carry = 1", "Carry = 0"}, Edit{"-DCLIP", "-DNO"}}) {
    write_file(design, edited(text, {edit}));
    CHECK(workspace.check(design).status == exit_wrong_design);
  }
}

TEST_CASE("files may have a byte order mark and CRLF line ends") {
  const Workspace workspace;
  const fs::path design = copy_as_found(workspace, "rtl");
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(design.parent_path())) {
    if (file.is_regular_file()) write_file(file, "\xEF\xBB\xBF" + replace_all(read_file(file), "\n", "\r\n"));
  }
  const Run run = workspace.check(design);
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("Verilator's errors come through with file and line, and without its noise") {
  const Workspace workspace;
  const fs::path design = copy_as_found(workspace, "the rtl");
  const fs::path source = design.parent_path() / "rtl/halve.v";
  write_file(source, edited(read_file(source), {{"reg [9:0] q;", "reg [9:0] q = ;"}}));
  const Run run = workspace.check(design);
  CHECK(run.status == exit_bad_input);
  CHECK_THAT(run.output, ContainsSubstring("the rtl/rtl/halve.v:9:") && ContainsSubstring("syntax error"));
  CHECK_THAT(run.output, !ContainsSubstring("Exiting due to") && !ContainsSubstring("Command Failed"));
}

}  // namespace bitexact::test
