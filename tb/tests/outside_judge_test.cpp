// Every test design and example that Icarus can read goes through `export` and Icarus, right and with each fault
// of its enum fault_e.
// BITEXACT_WHOLE_BENCHES=1 adds the faults that take a whole bench, or a run of `check`, to judge.
#include "tb/design/design.hpp"
#include "tb/support/paths.hpp"
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

const Words quick{"--short", "--cases", "100"};

// Faults that a short bench passes, or takes long to find.
const Words slow_faults = split(
    // These need the long runs or the directed timings.
    "NeverPushesBack ReadyWhileAsleep RaceIntoSleep SleepClearsSum DropsOldResult ComparesCounts FullLostAtWrap "
    "WrongAtWrap FullSurvivesReset SevenSurviveReset LocksOntoRate StarvesInLongSum ForgetsSum "
    // These show only under another contract or binding, or for one value in billions.
    "InnerSumWrong HalfOfShiftZero ReluAtZero LeakyClampMin LeakyClampMax OneValueWrong TopBitLow RareValue RareLast "
    "ValidInMidSum AssertionInMidSum");
// Only the checks of `unique case` show these, and Icarus 11 has none.
const Words invisible_faults = split("FloorHasNoItem RareOverlap");

// Without the bench, so that no fault of the bench's can pass for a limit of Icarus.
bool icarus_reads(const fs::path& design) {
  if (design.parent_path().filename().string().starts_with("vhdl_") && !find_program("ghdl")) return false;
  const Sources sources = read_design_file(design).sources;
  Words words{"-s", sources.top};
  words.insert(words.end(), sources.files.begin(), sources.files.end());
  return run_icarus(Workspace().path(), words).status == 0;
}

struct Fault {
  std::string name;
  int number = 0;
  bool is_right = false;
};

// The entries of the enum fault_e. A comment begins a group, which is odd but right if the comment says "right".
std::vector<Fault> faults_of(const std::string& name) {
  const std::string rtl = read_file(in_repository("tb/tests/designs/" + name + ".sv"));
  const std::size_t end = rtl.find("} fault_e");
  if (end == std::string::npos) return {};
  const std::size_t start = rtl.rfind('{', end) + 1;
  std::vector<Fault> faults;
  bool is_right = false;
  for (const std::string& line : split(rtl.substr(start, end - start), "\n")) {
    const std::size_t comment = line.find("//");
    if (comment != std::string::npos) is_right = line.find(" right", comment) != std::string::npos;
    for (const std::string& entry : split(line.substr(0, comment), ",")) {
      const Words words = split(entry, " =");
      if (words.size() == 2) faults.push_back({.name = words[0], .number = std::stoi(words[1]), .is_right = is_right});
    }
  }
  return faults;
}

// An $error of the design's own is only printed, and the bench goes on.
bool fails(const BenchRun& run) { return run.verdict == "FAIL" || run.output.find("ERROR:") != std::string::npos; }

void expect(const std::string& verdict, const fs::path& design, const Words& arguments = quick) {
  const BenchRun run = export_and_run(Workspace(), followed_by({design}, arguments));
  INFO(shown(design) << " " << join(arguments, " ") << "\n" << run.output.substr(0, 2000));
  CHECK(run.verdict == verdict);
  // The test designs assert what the harness promises them.
  if (verdict == "PASS") CHECK_THAT(run.output, !ContainsSubstring("promise"));
}

void expect(const std::string& verdict, const TestDesign& design, const std::string& options) {
  expect(verdict, design.path(), followed_by(quick, design.arguments(options)));
}

// A short bench that gives the verdict which the fault's name promises settles it. If not, `check` says what is true
// under this design file, and the whole bench must say the same.
void expect_agreement(const TestDesign& design, const Fault& fault) {
  if (std::ranges::count(invisible_faults, fault.name) > 0) return;
  if (std::ranges::count(slow_faults, fault.name) > 0 && std::getenv("BITEXACT_WHOLE_BENCHES") == nullptr) return;
  INFO(shown(design.path()) << " " << fault.name);
  const Workspace work;
  const std::string tie = fmt::format("--tie fault={}", fault.number);
  const Words arguments = followed_by({design.path()}, split(tie));
  const BenchRun brief = export_and_run(work, followed_by(arguments, quick));
  if (fault.is_right ? brief.verdict == "PASS" : fails(brief)) return;
  if (design.check(tie + " --cases 100").status == exit_pass) {
    CHECK(brief.verdict == "PASS");
  } else {
    CHECK((fails(brief) || fails(export_and_run(work, arguments))));
  }
}

TEST_CASE("Icarus passes each right test design and fails each fault that check fails") {
  int readable = 0;
  for (const fs::path& path : matching_files("*.toml", in_repository("tb/tests/designs"))) {
    if (!icarus_reads(path)) continue;
    ++readable;
    const TestDesign design(path.stem());
    expect("PASS", design, "");
    for (const Fault& fault : faults_of(path.stem())) expect_agreement(design, fault);
  }
  CHECK(readable >= 15);
}

TEST_CASE("Icarus agrees on the examples and the built-in blocks") {
  int readable = 0;
  for (const fs::path& path : matching_files("*/design.toml", in_repository("examples"))) {
    if (!icarus_reads(path)) continue;
    ++readable;
    expect(path.parent_path().filename() == "wrong_rounding" ? "FAIL" : "PASS", path);
  }
  CHECK(readable >= 11);
  for (const char* block : {"bx_round_shift", "bx_saturate", "bx_requant"})
    expect("PASS", in_repository(fmt::format("rtl/{}.toml", block)));
  const Words small = followed_by(quick, split("-P Rows=2 -P Cols=3 --set terms=[1,4]"));
  expect("PASS", in_repository("rtl/bx_engine.toml"), small);
  expect("FAIL", in_repository("rtl/bx_mac_array.toml"),
         followed_by(small, split("-P AccWidth=19 --set acc_overflow=saturate")));
}

TEST_CASE("Icarus agrees under the other forms of a binding") {
  const TestDesign falling("serial", {{R"("clk")", R"("!clk")"}});
  expect("PASS", falling, "-P FallingEdge=1");
  expect("FAIL", falling, "-P FallingEdge=1 KeepsFirstBias");

  const TestDesign at_once("pipeline", {{"latency = 2", "latency = 0"}, {R"("enable")", R"("!enable")"}});
  expect("PASS", at_once, "--tie stages=0 --tie inverted=1");
  expect("FAIL", at_once, "--tie stages=1 --tie inverted=1");

  const Edit reversed{R"(lanes = "col")", R"(lanes = "-col")"};
  const TestDesign skewed("skewed", {reversed, reversed, {R"(valid = "out_valid")", "latency = 8"}});
  expect("PASS", skewed, "");
  for (const char* tie : {"in_delay=0", "in_skew=1", "out_delay=3", "out_skew=2"})
    expect("FAIL", skewed, std::string("--tie ") + tie);

  const TestDesign tapped("channels", {{R"("sum_valid")", R"("g_tap[1].u_tap.valid")"},
                                       {R"("sum_ready")", R"("!g_tap[1].u_tap.stall")"},
                                       {R"("sum")", R"("g_tap[1].u_tap.sum")"},
                                       {"fault = 0", "fault = 0, sum_ready = 1"}});
  expect("PASS", tapped, "");
  expect("FAIL", tapped, "InnerSumWrong");
  expect("PASS", tapped, "InnerSumWrong --gates");

  const TestDesign mapped(
      "layouts", {{R"("flat", lanes = "row col")", R"("negated", lanes = "row col", scale = -1, offset = -1)"}});
  expect("PASS", mapped, "");
  expect("FAIL", mapped, "LastLaneOffByOne");
}

TEST_CASE("a right design passes the whole bench, with its long runs and directed timings") {
  expect("PASS", TestDesign("pipeline").path(), {});
}

}  // namespace
}  // namespace bitexact::test
