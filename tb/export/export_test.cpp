// The exported bench as a user meets it: saved failures, unknown values, damaged vectors, awkward projects and gates.
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

constexpr std::string_view stage_design = R"([rtl]
top = "stage"
sources = ["stage.v"]
clock = "clk"
reset = "!rst_n"
[contract]
acc = "int8"
shift = 1
rounding = "floor"
out = "int8"
[[input]]
valid = "s_valid"
ready = "s_ready"
acc = "d"
[[output]]
valid = "m_valid"
ready = "m_ready"
out = "q"
)";

constexpr std::string_view stage_rtl = R"(module stage #(parameter SHIFT = 1) (
  input wire clk, rst_n, s_valid, m_ready, input wire signed [7:0] d,
  output wire s_ready, output reg m_valid, output reg [7:0] q
);
  assign s_ready = !m_valid || m_ready;
  always @(posedge clk or negedge rst_n) if (!rst_n) m_valid <= 0; else if (s_ready) m_valid <= s_valid;
  always @(posedge clk) if (s_ready) q <= #1 d >>> SHIFT;
endmodule
)";

class Stage {
 public:
  explicit Stage(const std::vector<Edit>& rtl_edits = {}, const std::vector<Edit>& design_edits = {}) {
    edit(rtl_edits);
    work.write("my rtl/design.toml", edited(std::string(stage_design), design_edits));
  }

  void edit(const std::vector<Edit>& edits) const {
    work.write("my rtl/stage.v", edited(std::string(stage_rtl), edits));
  }
  [[nodiscard]] BenchRun run(Words arguments = split("--short --cases 50")) const {
    arguments.insert(arguments.begin(), "my rtl/design.toml");
    return export_and_run(work, arguments);
  }

  Workspace work;
};

TEST_CASE("a saved failure fails in the bench, which passes on the mended RTL even if that is slower") {
  const Stage stage({Edit{"d >>> SHIFT", "d / 2"}});
  REQUIRE(stage.work.check("my rtl/design.toml").status == exit_wrong_design);
  const BenchRun wrong = export_and_run(stage.work, {"--case", "out/case.json"});
  CHECK(wrong.verdict == "FAIL");
  CHECK_THAT(wrong.output, ContainsSubstring("out is wrong in lane 0 (case 1, beat 1): expected -"));

  stage.edit({{"assign s_ready = !m_valid || m_ready;",
               "reg [2:0] turn = 0; always @(posedge clk) turn <= turn + 1; assign s_ready = !m_valid && turn == 7;"},
              {"m_valid <= s_valid;", "m_valid <= s_valid; else if (m_ready) m_valid <= 0;"}});
  const BenchRun mended = run_bench(stage.work, {"-g2001"});
  CHECK(mended.verdict == "PASS");
  CHECK_THAT(mended.output, ContainsSubstring("1 of 1 values compared"));
}

TEST_CASE("the bench of a saved case has idle junk only if that case has") {
  const Stage stage({Edit{"d >>> SHIFT", "d / 2"}});
  REQUIRE(stage.work.check("my rtl/design.toml").status == exit_wrong_design);
  // This is right only if the input shows the same in reset as in its first beat.
  stage.edit({{"assign s_ready", "reg [7:0] early; always @(posedge clk) if (!rst_n) early <= d; assign s_ready"},
              {"d >>> SHIFT", "early == d ? d >>> SHIFT : 8'sd99"}});
  CHECK(export_and_run(stage.work, {"--case", "out/case.json"}).verdict == "PASS");
  Value saved = read_json(stage.work.path() / "out/case.json");
  saved.set("quiet_idle", false);
  stage.work.write("out/case.json", to_json(saved));
  CHECK(export_and_run(stage.work, {"--case", "out/case.json"}).verdict == "FAIL");
}

TEST_CASE("X or Z in a value or a handshake fails") {
  const Stage stage;
  REQUIRE(stage.run().verdict == "PASS");
  for (const auto& [edit, message] :
       {std::pair{Edit{"d >>> SHIFT", "{d[7], d[7:2], d[1] ? 1'b1 : 1'bx}"}, "out is wrong"},
        {{"d >>> SHIFT", "8'bz"}, "'bzzzzzzzz"},
        {{"m_valid <= 0", "m_valid <= 1'bx"}, "is x"},
        {{"m_valid <= s_valid", "m_valid <= s_valid ? 1'bz : 1'b0"}, "valid is X or Z"},
        {{"assign s_ready = !m_valid || m_ready;", ""}, "ready is z"}}) {
    stage.edit({edit});
    const BenchRun run = run_bench(stage.work);
    INFO(edit.to << "\n" << run.output);
    CHECK(run.verdict == "FAIL");
    CHECK_THAT(lower_case(run.output), ContainsSubstring(lower_case(message)));
  }
}

TEST_CASE("no vector file can be missing or cut off") {
  const Stage stage;
  REQUIRE(stage.run().verdict == "PASS");
  for (const char* name : {"segments", "stalls", "configurations", "in_starts", "acc", "out"}) {
    INFO(name);
    const std::string file = fmt::format("bench/{}.hex", name);
    const std::string text = read_file(stage.work.path() / file);
    for (const std::size_t length : {std::size_t{0}, text.size() / 2, text.rfind('\n', text.size() - 2)}) {
      stage.work.write(file, text.substr(0, length));
      CHECK(run_bench(stage.work).verdict == "FAIL");
    }
    fs::remove(stage.work.path() / file);
    CHECK(run_bench(stage.work).verdict == "FAIL");
    stage.work.write(file, text);
  }
}

TEST_CASE("an error leaves no bench to run, and no bench compares nothing") {
  const Stage stage;
  REQUIRE(stage.run().verdict == "PASS");
  CHECK(stage.work.run({"export", "my rtl/design.toml", "--stimulus", "uniform", "--cases", "0", "--out", "bench"})
            .status == exit_bad_input);
  CHECK_FALSE(fs::exists(stage.work.path() / "bench/files.f"));
}

TEST_CASE("a true value that the port cannot hold is not cut to fit") {
  const Workspace work;
  work.write("square.v", "module square(input signed [3:0] x, w, output [6:0] p); assign p = x * w; endmodule");
  work.write("design.toml", R"(rtl = { top = "square", sources = "square.v" }
    contract = { x = "int4", w = "int4", terms = 1, acc = "int7" }
    input = [{ x = "x", w = "w" }]
    output = [{ raw = "p" }])");
  CHECK_THAT(export_and_run(work, {"design.toml"}).output, ContainsSubstring("does not fit in its 7 bits"));
  CHECK(export_and_run(work, {"design.toml", "--set", "acc_overflow=wrap"}).verdict == "PASS");
}

TEST_CASE("the directed timings reach a design that waits for ready, or falls asleep") {
  const std::vector<Edit> waits{
      {"output reg m_valid", "output wire m_valid"},
      {"assign s_ready = !m_valid", "reg full; assign m_valid = full && m_ready; assign s_ready = !full"},
      {"m_valid <= 0", "full <= 0"},
      {"m_valid <= s_valid", "full <= s_valid"}};
  CHECK(Stage(waits).run().verdict == "FAIL");
  CHECK(Stage(waits, {{"out = \"q\"", "out = \"q\"\nwaits_for_ready = true"}}).run().verdict == "PASS");

  const Stage sleepy(
      {Edit{"q <= #1 d >>> SHIFT;",
            "q <= idle > 4000 ? 8'sd0 : d >>> SHIFT;\n always @(posedge clk) idle <= s_valid ? 0 : idle + 1;"},
       {"  assign", "  integer idle = 0;\n  assign"}});
  CHECK(sleepy.run().verdict == "PASS");
  CHECK(sleepy.run({}).verdict == "FAIL");
}

TEST_CASE("a design with a deep queue is reset when it is full") {
  const TestDesign buffered("buffered");
  Words arguments = buffered.arguments("FullSurvivesReset --set terms=1");
  arguments.insert(arguments.begin(), buffered.path());
  CHECK_THAT(export_and_run(Workspace(), arguments).output,
             ContainsSubstring("Nothing moved") && ContainsSubstring("FAIL"));
}

TEST_CASE("parameters, macros, include folders, library modules and memory images go with the bench") {
  const Stage stage({Edit{"module stage", "`include \"places.vh\"\nmodule stage"},
                     {"  assign", R"(  reg [7:0] near [0:0], far [0:0]; wire [7:0] zero; nothing u (zero);
                        initial begin $readmemh(`NEAR, near); $readmemh("../roms/far.hex", far); end
                        assign)"},
                     {"d >>> SHIFT", "(d >>> (SHIFT - `PLACES - (`SUM))) + $signed(near[0] - far[0] + zero)"}},
                    {{"clock =", R"(include_dirs = ["inc"]
                        parameters = { SHIFT = 10 }
                        defines = { NEAR = '"data/near.hex"', SUM = "1 + 2", SIX = 6 }
                        clock =)"}});
  stage.work.write("my rtl/inc/places.vh", "`define PLACES `SIX\n");
  stage.work.write("my rtl/inc/nothing.v", "module nothing(output [7:0] y); assign y = 0; endmodule\n");
  stage.work.write("my rtl/data/near.hex", "5a\n");
  stage.work.write("roms/far.hex", "5a\n");
  const BenchRun beside = stage.run();
  INFO(beside.output);
  CHECK(beside.verdict == "PASS");

  const Workspace elsewhere;
  CHECK(export_and_run(elsewhere, {stage.work.path() / "my rtl/design.toml", "--short"}).verdict == "PASS");
}

TEST_CASE("the bench runs on a synthesized netlist") {
  const Stage stage({Edit{"SHIFT = 1", "SHIFT = 2"}}, {{"clock =", "parameters = { SHIFT = 1 }\nclock ="}});
  REQUIRE(stage.run(split("--short --gates")).verdict == "FAIL");  // The RTL, without its parameter.
  const std::string script =
      "read_verilog stage.v; chparam -set SHIFT 1 stage; synth -top stage; write_verilog stage.v";
  REQUIRE(run_command({{need_program("yosys"), "-q", "-p", script}, stage.work.path() / "my rtl"}).status == 0);
  CHECK(run_bench(stage.work).verdict == "PASS");
}

}  // namespace
}  // namespace bitexact::test
