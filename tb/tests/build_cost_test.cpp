// What a build saves changes no result: lighter optimisation, objects that are used again, and a cache with a size.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tb/dut/elaborate.hpp"
#include "tb/dut/model.hpp"
#include "tb/run/runner.hpp"
#include "tb/support/struct_value.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// A module that should pass its byte on, with these lines in it.
class Follower : public Workspace {
 public:
  explicit Follower(const std::string& lines) {
    set_lines(lines);
    write("design.toml", "[rtl]\ntop = \"follower\"\nsources = [\"follower.sv\"]\n" + std::string(byte_to_byte));
  }

  void set_lines(const std::string& lines) const {
    write("follower.sv", "module follower (input byte d, output byte q);\n" + lines + "\nendmodule\n");
  }
  [[nodiscard]] int status() const { return check(path() / "design.toml").status; }
};

}  // namespace

TEST_CASE("a quick model and an optimised one give the same results, from the same power-ups") {
  const Workspace workspace;
  // The first sum after a power-up starts from whatever its register holds. The comment makes the text a new one.
  workspace.write("conventional.sv", edited(read_file(in_repository("scripts/baselines/conventional.sv")),
                                            {{"first     <= 1'b1;", "first     <= 1'b0;"}}) +
                                         fmt::format("// {}\n", seconds_now()));
  const Design design =
      load_design(workspace.write("design.toml", edited(read_file(in_repository("scripts/baselines/conventional.toml")),
                                                        {{"ROWS = 16, COLS = 16", "ROWS = 10, COLS = 10"}})));
  const ModelLibrary quick = build_model(design, Build::fast, 1000), optimised = build_model(design);
  REQUIRE(quick.path != optimised.path);
  CHECK(build_model(design, Build::fast, 1000).path == optimised.path);

  const RunOptions options{.cases = 500, .uniform = true};
  const RunRecord first = run_stimulus(design, quick, options), second = run_stimulus(design, optimised, options);
  REQUIRE((first.finding && second.finding));
  CHECK(first.finding->case_number == second.finding->case_number);
  CHECK(to_json(to_value(first.tally)) == to_json(to_value(second.tally)));
}

TEST_CASE("an edit that leaves the C++ as it is compiles nothing, and any other does") {
  const Follower follower("assign q = d;");
  const auto builds_to = [&](const std::string& lines, const std::string& library) {
    follower.set_lines(lines);
    const ModelLibrary built = build_model(load_design(follower.path() / "design.toml"));
    return read_file(built.path) == library;
  };
  // A compiled unit has the name of the folder that it was built in, so a library is the same only if that is reused.
  const std::string library = read_file(build_model(load_design(follower.path() / "design.toml")).path);
  CHECK(builds_to(fmt::format("assign q = d;  // {}", seconds_now()), library));
  CHECK_FALSE(builds_to("assign q = ~d;", library));
  CHECK(follower.status() == exit_wrong_design);
}

TEST_CASE("an edit to a header that only synthesis reads is seen") {
  const Follower follower("`ifdef SYNTHESIS\n`include \"cells.svh\"\n`else\nassign q = d;\n`endif");
  follower.write("cells.svh", "assign q = d;\n");
  CHECK(follower.status() == exit_pass);
  CHECK(follower.status() == exit_pass);
  follower.write("cells.svh", "assign q = ~d;\n");
  CHECK(follower.status() == exit_wrong_design);
  CHECK(follower.status() == exit_wrong_design);
}

TEST_CASE("a cache past its size loses what was used longest ago, but nothing in use and nothing foreign") {
  const Follower follower("assign q = d;");
  const auto store = [&](const std::string& name, int days_ago) {
    follower.write("cache/models/" + name + "/model.so", std::string(6'000'000, 'x'));
    const fs::path used = follower.write("cache/models/" + name + "/used", "");
    fs::last_write_time(used, fs::file_time_type::clock::now() - std::chrono::days(days_ago));
    return used;
  };
  const fs::path foreign = store("mine", 9), held = store(std::string(32, 'a'), 8);
  const fs::path old = store(std::string(32, 'b'), 7), older = store(std::string(32, 'c'), 8);
  const fs::path recent = store(std::string(32, 'd'), 1);
  const int lock = open(held.c_str(), O_RDONLY | O_CLOEXEC);
  REQUIRE(flock(lock, LOCK_SH) == 0);

  const std::string cache = "BITEXACT_CACHE=" + (follower.path() / "cache").string();
  CHECK(follower.run({"init", "follower.sv"}, {cache, "BITEXACT_CACHE_MB=20"}).status == exit_pass);
  close(lock);
  for (const fs::path& kept : {foreign, held, recent}) CHECK(fs::exists(kept));
  for (const fs::path& gone : {old, older}) CHECK_FALSE(fs::exists(gone.parent_path()));

  follower.set_lines("assign q = ~d;");
  const Run refused = follower.run({"init", "follower.sv"}, {cache, "BITEXACT_CACHE_MB=2G"});
  CHECK(refused.status == exit_bad_input);
  CHECK_THAT(refused.output, ContainsSubstring("BITEXACT_CACHE_MB"));
}

TEST_CASE("the children of a tool end with a run that is killed") {
  const Follower follower("assign q = d;");
  // As a compiler's driver does, this Verilator leaves the work to a child. That holds a lock for as long as it lives.
  const std::string path = follower.intercept_verilator(
      fmt::format("cd {}; flock held sh -c 'touch started; sleep 60'", shell_word(follower.path().string())));
  const std::string script = R"("$0" check design.toml & until [ -e started ]; do sleep 0.05; done; kill -KILL $!)";
  REQUIRE(run_command({{"sh", "-c", script, program()}, follower.path(), {path}, 60}).status == 0);
  CHECK(run_command({{"flock", "--timeout", "20", "held", "true"}, follower.path()}).status == 0);
}

}  // namespace bitexact::test
