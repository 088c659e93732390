// The built-in blocks: their design files, hand-computed cases, timing, and the other tools that must read them.
#include "tb/tests/icarus.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

const std::string every_recipe = R"(recipe=["exact","single","double","double_up","float32"])";
const std::string every_overflow = R"(overflow=["saturate","saturate_symmetric","wrap"])";

fs::path block(const std::string& name) { return in_repository("rtl/" + name + ".toml"); }

Words overrides(const Words& parameters, const Words& settings = {}) {
  Words words;
  for (const std::string& parameter : parameters) words.insert(words.end(), {"-P", parameter});
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  return words;
}

Words rtl_sources() {
  Words sources;
  const Value design = read_toml(block("bx_engine"));
  for (const Value& name : design.at("rtl").at("sources").items())
    sources.push_back(in_repository("rtl/" + name.text()));
  return sources;
}

struct Sum {
  std::vector<int> x, w;
  int bias = 0, shift = 0;
};

// Replays one sum on a 1 x 1 engine with multiplier 1, so that pre_clip is the sum after the shift.
Run replay_sum(const Sum& sum, int acc_width) {
  const Value tile = Value::table({{"x", Value::list_of(sum.x)},
                                   {"w", Value::list_of(sum.w)},
                                   {"bias", sum.bias},
                                   {"multiplier", 1},
                                   {"shift", sum.shift},
                                   {"x_zero", 0},
                                   {"w_zero", 0},
                                   {"zero_point", 0},
                                   {"relu", "false"},
                                   {"clamp_min", -128},
                                   {"clamp_max", 127}});
  const Workspace workspace;
  workspace.write("case.json", fmt::format(R"({{"format": "bitexact case", "version": 1, "power_up": 1,
    "design": {{"path": "", "relative_path": "", "built_in": "bx_engine.toml", "set": [], "tie": [],
                "parameters": ["Rows=1", "Cols=1", "AccWidth={}"]}},
    "segments": [{{"stalls": {{}}, "stalls_repeat_after": 0, "reset_after": 0, "cases": [{}]}}]}})",
                                           acc_width, to_json(tile, 1)));
  return workspace.run_for_result({"replay", "case.json", "--no-wave"});
}

void check_sum(const Sum& sum, int acc_width, int expected) {
  const Run run = replay_sum(sum, acc_width);
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run.count("pre_clip", "min") == expected);
}

Run check_rows(const std::string& rows, const Words& arguments) {
  const Workspace workspace;
  workspace.write("rows.csv", std::string(vector_header) + rows);
  return workspace.check(block("bx_requant"), followed_by({"--vectors", "rows.csv"}, arguments));
}

void check_agree(const std::string& rows, const Words& arguments = {}) {
  const Run run = check_rows(rows, arguments);
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run.count("vectors", "driven") == std::ranges::count(rows, '\n'));
}

// Runs rtl_probe.sv under Icarus.
Finished probe(const Words& parameters) {
  Words arguments;
  for (const std::string& parameter : parameters) arguments.push_back("-Prtl_probe." + parameter);
  for (const std::string& source : rtl_sources()) arguments.push_back(source);
  arguments.push_back(in_repository("tb/tests/rtl_probe.sv"));
  return run_icarus(Workspace().path(), arguments);
}

void check_probe(const Words& parameters, bool succeeds, const Words& lines) {
  const Finished finished = probe(parameters);
  INFO(finished.output);
  CHECK((finished.status == 0) == succeeds);
  for (const std::string& line : lines) CHECK_THAT(finished.output, ContainsSubstring(line));
}

// Copies of the sources, which a test may plant a fault in.
class CopiedRtl {
 public:
  CopiedRtl() {
    for (const fs::path source : rtl_sources()) {
      workspace_.write(source.filename(), read_file(source));
      names_ += " " + source.filename().string();
    }
  }

  void plant(const std::string& file, const std::string& right, const std::string& wrong) const {
    workspace_.write(file, edited(read_file(workspace_.path() / file), {{right, wrong}}));
  }

  // Runs Yosys's `steps` on a small, flat stream block, with its assertions.
  [[nodiscard]] Finished yosys(const std::string& top, const std::string& steps) const {
    const char* shape = top == "bx_requant" ? "-chparam MultiplierWidth 2" : "-chparam Rows 3 -chparam Cols 1";
    const std::string script = fmt::format(
        "read_verilog -sv -formal -defer{}; hierarchy -check -top {} {} -chparam AccWidth 4; prep -flatten; {}", names_,
        top, shape, steps);
    return run_command({{need_program("yosys"), "-p", script}, workspace_.path()});
  }

 private:
  Workspace workspace_;
  std::string names_;
};

TEST_CASE("every built-in block passes its design file") {
  const char* name = GENERATE("bx_engine", "bx_mac_array", "bx_requant", "bx_round_shift", "bx_saturate");
  const Run run = Workspace().check(block(name));
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("the engine is right at other shapes, widths and signs") {
  const Words arguments = GENERATE(
      overrides({"Rows=3", "Cols=5", "XSigned=0", "OutSigned=0"},
                {"x=uint8", "x_zero=uint8", "out=uint8", "zero_point=uint8", "clamp_min=uint8", "clamp_max=uint8",
                 every_recipe, every_overflow}),
      overrides({"Rows=2", "Cols=2", "XWidth=16", "BiasWidth=64", "AccWidth=64", "OutWidth=16"}, {"bias=int63"}),
      // The double recipes round at the top bit of this product.
      overrides(
          {"Rows=2", "Cols=1", "XWidth=2", "WWidth=2", "WSigned=0", "AccWidth=8", "MultiplierWidth=8", "OutWidth=2"},
          {"w=uint2", "w_zero=uint2", "acc_overflow=wrap", "multiplier=int8", every_recipe, every_overflow}),
      overrides({"Rows=1", "Cols=2", "XWidth=32", "WWidth=32", "AccWidth=24", "AccSaturate=1", "OutWidth=32"},
                {"acc_overflow=saturate", "bias=int32"}),
      // Digits of operands that differ in width, the wider one odd.
      overrides({"Rows=1", "Cols=2", "MultiplierWidth=19", "ProductStages=3"}, {"multiplier=int19", every_recipe}),
      overrides({"Rows=1", "Cols=1", "Recipes=4", "Roundings=0", "Overflows=1", "ProductStages=3"},
                {"recipe=double", "multiplier=int32"}));
  const Run run = Workspace().check(block("bx_engine"), arguments);
  INFO(run.output);
  CHECK(run.status == exit_pass);
}

TEST_CASE("27 products of -128 and -128 need 20 bits in the RTL") {
  const std::vector<int> lows(27, -128);
  check_sum({lows, lows}, 20, 442368);
  check_sum({lows, lows, 1000}, 20, 443368);

  const Run narrow = replay_sum({lows, lows}, 19);
  INFO(narrow.output);
  REQUIRE(narrow.status == exit_wrong_design);
  CHECK(narrow.failure("stage") == "raw");
  CHECK(narrow.count("out", "mismatches") == 0);
}

TEST_CASE("the RTL keeps products whole and rounds their sum once") {
  check_sum({.x = {24, -8}, .w = {4, 32}}, 20, -160);
  check_sum({.x = {24, -8}, .w = {4, 32}, .shift = 4}, 20, -10);
  check_sum({.x = {2, 2, 2}, .w = {3, 3, 3}, .shift = 4}, 20, 1);  // Each 6/16 alone would round to 0.
}

TEST_CASE("hand-computed conversions hold in the RTL") {
  check_agree(
      "9,1,1,128,0,255,exact,half_even,saturate,132\n"
      "11,1,1,128,0,255,exact,half_even,saturate,134\n"
      "-3,1,1,128,0,255,exact,half_even,saturate,126\n"
      "300,1,1,0,-128,127,exact,half_even,saturate,127\n"
      "-300,1,1,0,-128,127,exact,half_even,saturate,-128\n"
      "-17,1,4,0,-128,127,exact,floor,saturate,-2\n"
      "-17,1,4,0,-128,127,exact,trunc,saturate,-1\n"
      "-17,1,4,0,-128,127,exact,half_even,saturate,-1\n"
      "-24,1,4,0,-128,127,exact,half_even,saturate,-2\n"
      "-40,1,4,0,-128,127,exact,half_even,saturate,-2\n"
      // The most negative sum, whose magnitude does not fit its own type. Over 2^64 it is a tie.
      "-9223372036854775808,1,63,0,-128,127,exact,trunc,saturate,-1\n"
      "-9223372036854775808,1,64,0,-128,127,exact,half_away,saturate,-1\n"
      "-9223372036854775808,1,64,0,-128,127,exact,half_zero,saturate,0\n"
      // 0.25 and -0.75 tell the integer recipes apart, and float32 loses the last bit of 2^24 + 1.
      "1,1073741824,32,0,-128,127,single,,saturate,0\n"
      "1,1073741824,32,0,-128,127,double,,saturate,1\n"
      "-3,1073741824,32,0,-128,127,double,,saturate,-1\n"
      "-3,1073741824,32,0,-128,127,double_up,,saturate,0\n"
      "16777217,1073741824,55,0,-128,127,exact,half_even,saturate,1\n"
      "16777217,1073741824,55,0,-128,127,float32,,saturate,0\n");

  const Words int8_out = overrides({"AccWidth=32", "OutWidth=8"});
  check_agree(
      "130,1,0,0,-128,127,exact,half_even,saturate,127\n"
      "130,1,0,0,-128,127,exact,half_even,wrap,-126\n"
      "-130,1,0,0,-128,127,exact,half_even,saturate,-128\n"
      "-130,1,0,0,-128,127,exact,half_even,wrap,126\n"
      "-130,1,0,0,-128,127,exact,half_even,saturate_symmetric,-127\n",
      int8_out);
  CHECK(check_rows("130,1,0,0,-128,127,exact,half_even,wrap,127\n", int8_out).status == exit_wrong_design);
}

TEST_CASE("the engine never waits when a sum has at least Rows terms") {
  check_probe({"Terms=4"}, true, {"latency=12;", "raw=-40000; out=80057f;", "rows=20; waits=0;"});
  check_probe({"Terms=4", "ProductStages=3"}, true, {"latency=14;", "raw=-40000; out=80057f;", "rows=20; waits=0;"});
  check_probe({"Rows=1", "Terms=1", "Tiles=30"}, true, {"rows=30; waits=0;"});
  check_probe({"Rows=7", "Terms=7"}, true, {"rows=35; waits=0;"});
  check_probe({"Terms=5"}, true, {"rows=20; waits=0;"});
  check_probe({"Terms=3"}, true, {"rows=20; waits=3;"});
}

TEST_CASE("no input of the engine reaches an output without a register") {
  const std::string no_path = "select -assert-none i:* %coe* o:* %i";
  const CopiedRtl sources;
  const Finished right = sources.yosys("bx_engine", no_path);
  INFO(right.output);
  CHECK(right.status == 0);

  sources.plant("bx_mac_array.sv", "in_ready_o = ready_q", "in_ready_o = ready_q && in_valid_i");
  CHECK_THAT(sources.yosys("bx_engine", no_path).output, ContainsSubstring("selection is not empty"));
}

TEST_CASE("Yosys proves each stream block's side of the handshake, and refutes it where it is broken") {
  const auto [top, file, right, wrong] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"bx_mac_array", "", "", ""},
      {"bx_mac_array", "bx_mac_array.sv", "stalled || emit", "emit"},
      {"bx_mac_array", "bx_mac_array.sv", "if (emit) out_q", "if (emit || finish) out_q"},
      {"bx_requant", "", "", ""},
      {"bx_requant", "bx_skid_buffer.sv", "stalled || pending", "pending"},
      {"bx_requant", "bx_skid_buffer.sv", "if (pending && !stalled)", "if (pending)"},
  }));
  const CopiedRtl sources;
  if (!file.empty()) sources.plant(file, right, wrong);
  const Finished finished =
      sources.yosys(top,
                    "chformal -assert2assume c:u_in_rules.*; async2sync; "
                    "sat -tempinduct -prove-asserts -set-assumes -set-at 1 rst_ni 0 -maxsteps 20");
  INFO(wrong + "\n" + finished.output);
  CHECK_THAT(finished.output, ContainsSubstring(file.empty() ? "Induction step proven" : "model found for base case"));
}

TEST_CASE("the saturation counter counts delivered outputs") {
  check_probe({}, true, {"count=40;"});  // Two in each of 20 rows.
  check_probe({"StallOut=1"}, true, {"count=40;"});
  check_probe({"ClearAt=14"}, true, {"count=10;"});
  check_probe({"CountWidth=4"}, true, {"count=15;"});
  check_probe({"CountWidth=1"}, true, {"count=1;"});
}

TEST_CASE("misuse of the engine stops the simulation") {
  check_probe({"Terms=1", "DropValid=1"}, false, {"valid fell before ready"});
  check_probe({"Terms=1", "ChangeData=1"}, false, {"data changed before ready"});
  check_probe({"Recipes=4"}, false, {"recipe 0 is not built"});
  check_probe({"Rounding=9"}, false, {"rounding 9 is not built"});
  check_probe({"Overflows=1", "Overflow=2"}, false, {"overflow rule 2 is not built"});
  check_probe({"ProductStages=2"}, false, {"ProductStages_must_be_1_or_3"});
  check_probe({"CountWidth=0"}, false, {"CountWidth_at_least_1"});

  const Run run =
      Workspace().check(block("bx_engine"), overrides({"Rows=1", "Cols=1", "Recipes=4", "Roundings=0", "Overflows=1"}));
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK(run.failure("kind") == "assertion");
}

TEST_CASE("what Yosys makes of the engine passes check") {
  const Workspace workspace;
  fs::create_symlink(program(), workspace.path() / "bitexact");
  const Finished finished =
      run_command({{in_repository("scripts/synth.py"), "--only", "netlist", "--words", "--build", workspace.path()},
                   {},
                   {"PYTHONDONTWRITEBYTECODE=1"}});
  INFO(finished.output);
  CHECK(finished.status == 0);
  CHECK_THAT(finished.output, ContainsSubstring("PASS"));
}

}  // namespace
}  // namespace bitexact::test
