// What a build saves changes no result: lighter optimisation, objects that are used again, and a cache with a size.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tb/dut/compiler.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/dut/model.hpp"
#include "tb/dut/visible_variables.hpp"
#include "tb/dut/wrapper.hpp"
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

// The benchmark's array of one instance for each cell, after these edits. Gives its design file.
fs::path write_array(const Workspace& workspace, int size, const std::vector<Edit>& edits) {
  const auto text_of = [](const std::string& name) { return read_file(in_repository("scripts/baselines/" + name)); };
  workspace.write("conventional.sv", edited(text_of("conventional.sv"), edits));
  const Edit shape{"ROWS = 16, COLS = 16", fmt::format("ROWS = {0}, COLS = {0}", size)};
  return workspace.write("design.toml", edited(text_of("conventional.toml"), {shape}));
}

}  // namespace

TEST_CASE("a quick model and an optimised one give the same results, from the same power-ups") {
  const Workspace workspace;
  // The first sum after a power-up starts from whatever its register holds. The comment makes the text a new one.
  const Edit no_reset{"first     <= 1'b1;", fmt::format("first <= 1'b0;  // {}", seconds_now())};
  const Design design = load_design(write_array(workspace, 10, {no_reset}));
  const ModelLibrary quick = build_model(design, Build::fast, 1000), optimised = build_model(design);
  REQUIRE(quick.path != optimised.path);
  CHECK(build_model(design, Build::fast, 1000).path == optimised.path);

  const RunOptions options{.cases = 500, .uniform = true};
  const RunRecord first = run_stimulus(design, quick, options), second = run_stimulus(design, optimised, options);
  REQUIRE((first.finding && second.finding));
  CHECK(first.finding->case_number == second.finding->case_number);
  CHECK(to_json(to_value(first.tally)) == to_json(to_value(second.tally)));
}

TEST_CASE("one wrong cell of a large array is found and named, though its copies of signals are not traced") {
  const Workspace workspace;
  const fs::path path = write_array(workspace, 15, {{"(in_a[r*8+:8])", "(in_a[(r == 9 && c == 4 ? 8 : r)*8+:8])"}});
  const Design design = load_design(path);
  CHECK_THAT(wrapper_source(design, false, false), ContainsSubstring("bx_lane14_x"));
  const VisibleVariables visible = visible_variables(design.sources);
  CHECK(visible.untraced.size() == 5);  // clk, en, first, last and drain.
  CHECK_THAT(visible.config, ContainsSubstring(R"("mac_pe" -var "acc")") && !ContainsSubstring(R"("mac_pe" -var "a")"));

  const Run run = workspace.run_for_result({"check", path});
  CHECK(run.failure("stage") == "raw");
  CHECK_THAT(run.output, ContainsSubstring("row 9, column 4"));
  CHECK(fs::file_size(workspace.path() / "out/case.fst") > 0);
}

TEST_CASE("many lanes that wait for their result are loaded only when they change, and each still counts") {
  const Workspace workspace;
  const auto text_of = [](const std::string& name) { return read_file(in_repository("examples/hls_dot/" + name)); };
  const fs::path path = workspace.write("design.toml", text_of("design.toml"));
  const auto verdict_after = [&](std::vector<Edit> edits) {
    edits.push_back({"MaxLength = 8", "MaxLength = 64"});
    workspace.write("hls_dot.sv", edited(text_of("hls_dot.sv"), edits));
    return workspace.check(path).status;
  };
  CHECK(verdict_after({}) == exit_pass);
  CHECK_THAT(wrapper_source(load_design(path), false, false), ContainsSubstring("posedge bx_changes_x"));
  CHECK(verdict_after({{"a[index_q]", "a[index_q == 63 ? 62 : index_q]"}}) == exit_wrong_design);
  // The first element may be taken with ap_start, but not a cycle before it.
  const Edit declared{"  assign a_centred ", "  logic [7:0] now, early;\n  assign a_centred "};
  const Edit kept{"    index_q   <=", "    if (!busy_q) {now, early} <= {a[0], now};\n    index_q <="};
  CHECK(verdict_after({declared, kept, {"a[index_q]", "(index_q == 0 ? now : a[index_q])"}}) == exit_pass);
  CHECK(verdict_after({declared, kept, {"a[index_q]", "(index_q == 0 ? early : a[index_q])"}}) == exit_wrong_design);
}

TEST_CASE("the default run is sized by the cells that each cycle has to simulate") {
  const auto random_cases = [](int size) {
    const std::string rows = fmt::format("Depth={}", size);
    const std::string columns = fmt::format("Cols={}", size);
    const Design design =
        load_design(in_repository("examples/systolic_ws/design.toml"), {.parameters = {rows, columns}});
    const RunOptions options;
    return Plan(design, options).random_cases();
  };
  const std::uint64_t large = random_cases(48);
  CHECK(large >= 1000);
  CHECK(random_cases(8) > 5 * large);
}

TEST_CASE("with one job the compilers take turns, a long build shows progress, and a verdict precedes its cause") {
  const Follower follower("assign q = ~d;");
  const std::string folder = shell_word(follower.path().string());
  const fs::path shim = follower.write("compiler.sh", fmt::format(R"(
[ "$1" = --version ] && exec {1} "$@"
mkdir {0}/busy || touch {0}/overlap
[ -e {0}/slept ] || {{ touch {0}/slept; sleep 6; }}
{1} "$@"; status=$?
rmdir {0}/busy; exit $status
)",
                                                                  folder, join(compiler(), " ")));
  // The search for suspects elaborates the design once more.
  const std::string path =
      follower.intercept_verilator(fmt::format("cp {0}/out/result.json {0}/early.json 2>&-", folder));
  const Finished run = run_command(
      {.words = {program(), "check", "design.toml", "--jobs", "1", "--out", "out"},
       .folder = follower.path(),
       .environment = {path, "CXX=sh " + shim.string(), "BITEXACT_CACHE=" + (follower.path() / "cache").string()}});
  CHECK(run.status == exit_wrong_design);
  CHECK(fs::exists(follower.path() / "slept"));
  CHECK_FALSE(fs::exists(follower.path() / "overlap"));
  CHECK_THAT(read_file(follower.path() / "out/result.json"), ContainsSubstring("case.json"));
  CHECK(read_json(follower.path() / "early.json").at("verdict").text() == "fail");
  CHECK_THAT(read_file(follower.path() / "early.json"), !ContainsSubstring("case.json"));
  CHECK_THAT(run.output, ContainsSubstring("building: Verilator's runtime"));
}

TEST_CASE("a power-up may take longer than a clock cycle may") {
  const Follower follower("initial $c(\"while (clock() < 3 * CLOCKS_PER_SEC) {}\");\nassign q = d;");
  CHECK(follower.check(follower.path() / "design.toml", {"--jobs", "1"}).status == exit_pass);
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
