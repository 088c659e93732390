// A right and a wrong design for each key of the design file and each rule of docs/design-file.md.
#include "tb/tests/planted.hpp"

namespace bitexact::test {

TEST_CASE("each rounding, recipe and overflow rule passes as itself and is told from the next") {
  const TestDesign converter = fixed_converter();
  const auto expect_each_choice = [&](const std::string& key, const char* fault, const char* kinds,
                                      const Words& words) {
    for (std::size_t code = 0; code < words.size(); ++code) {
      const std::string options = fmt::format("--set {0}={1} --tie {0}={2} ", key, words[code], code);
      // The recipe `single` is `exact` with half_up, so either may be named.
      const std::string next = key == "recipe" ? "" : key + "=" + words[(code + 1) % words.size()];
      converter.expect_each({{options, "pass"}, {options + fault, std::string("output ") + kinds, next}});
    }
  };
  expect_each_choice("rounding", "NextRounding", "rounding",
                     split("floor ceil trunc odd half_up half_down half_away half_zero half_even"));
  expect_each_choice("recipe", "NextRecipe", "recipe|rounding", split("exact single double double_up float32"));
  expect_each_choice("overflow", "NextOverflow", "overflow", split("saturate saturate_symmetric wrap"));
}

TEST_CASE("the settings of a conversion may vary, alone and together") {
  const std::string clamps = "--set clamp_min=int8 --set clamp_max=int8 ", relu = "--set relu=[false,true] ";
  const std::string choices = R"(--set rounding=["floor","odd","half_even"] --set recipe=["exact","double"] )"
                              R"(--set overflow=["saturate","wrap"] )";
  TestDesign("converter")
      .expect_each({
          {clamps, "pass"},
          {clamps + "LeakyClampMin", "output clamp"},
          {clamps + "LeakyClampMax", "output clamp"},
          {clamps + "--set overflow=wrap", "pass"},
          {"--set clamp_min=0 --set clamp_max=6", "pass"},
          {"--set clamp_min=0 --set clamp_max=6 LeakyClampMax", "output clamp"},
          {relu, "pass"},
          {relu + "ReluAtZero", "output clamp|zero_point"},
          {clamps + relu + choices, "pass"},
          {clamps + relu + choices + "TiesUp", "output rounding|recipe"},
          {"--set multiplier=int32", "pass"},
          {"--set multiplier=12345 --set shift=20", "pass"},
          {"--set multiplier=12345 --set shift=20 TiesUp", "output rounding"},
          {"--set multiplier=[0,3] --set shift=[-4,4]", "pass"},
          {"--set multiplier=[0,3] --set shift=[-4,4] LongShift", "output shift"},
          {"NarrowMultiplier", "output"},
      });
}

TEST_CASE("types may be unsigned, tiny or wide") {
  const std::string uint8 = "--set out=uint8 --set zero_point=uint8 --tie out_signed=0 ";
  const std::string int64 = "--set acc=int64 --set out=int64 --set shift=[0,70] --tie out_bits=64 ";
  TestDesign("converter")
      .expect_each({
          {uint8, "pass"},
          {uint8 + "--tie out_signed=1", "output"},
          {"--set acc=uint32", "pass"},
          {"--set out=int2 --set zero_point=0 --tie out_bits=2", "pass"},
          {"--set out=uint1 --set zero_point=0 --tie out_bits=1 --tie out_signed=0", "pass"},
          {int64, "pass"},
          {int64 + "--tie out_bits=63", "output"},
      });
  const std::string widest = "-P RawWidth=128 --set x=int32 --set w=uint32 --set acc=int72 --set shift=[0,70] ";
  TestDesign("mac").expect_each({
      {"--set x=uint1 --set w=int1", "pass"},
      {"--set x=uint1 --set w=int1 DropsFirstTerm", "raw"},
      {"--set x=[0,100] --set w=[-127,127]", "pass"},
      {"--set x=uint8 --set w=uint8 --set bias=0 --set acc=uint21 --tie acc_bits=21 --tie acc_signed=0", "pass"},
      {widest + "--tie acc_bits=72", "pass"},
      {widest + "--tie acc_bits=68", "raw acc_width", "acc=int68"},
      {widest + "--set acc=int128 --set bias=int64 --tie acc_bits=128", "pass"},
  });
}

TEST_CASE("pre_clip, saturated and every bit of a wide lane are compared") {
  TestDesign("converter")
      .expect_each({
          {"PreClipWithoutZeroPoint", "output"},
          {"FlagMissesLow", "output"},
          {"OutNotExtended", "output"},
      });
}

TEST_CASE("a shift that is left out follows from the fraction bits") {
  TestDesign("mac", {{R"(x = "int8")", R"(x = { type = "int8", frac = 4 })"},
                     {R"(w = "int8")", R"(w = { type = "int8", frac = 6 })"},
                     {R"(out = "int8")", R"(out = { type = "int8", frac = 3 })"},
                     {"shift = [0, 14]\n", ""},
                     {"shift = \"shift\"\n", ""},
                     {"fault = 0", "fault = 0, shift = 7"}})
      .expect_each({{"", "pass"}, {"--tie shift=6", "output shift", "shift=6"}});
  TestDesign("converter", {{R"(acc = "int32")", R"(acc = { type = "int16", frac = 9 })"},
                           {R"(out = "int8")", R"(out = { type = "int8", frac = 4 })"},
                           {"multiplier = [0x40000000, 0x7fffffff]\nshift = [31, 54]\n", "multiplier = 1\n"},
                           {R"(shift = { port = "shift", lanes = "col" })", ""},
                           {"fault = 0", "fault = 0, shift = 0x0505"}})
      .expect_each({{"", "pass"}, {"--tie shift=0x0404", "output shift", "shift=4"}});
}

TEST_CASE("zero points centre the operands and pad a short last beat") {
  const std::string zeros = "--set x_zero=int8 --set w_zero=int8 ";
  TestDesign("mac").expect_each({
      {zeros, "pass"},
      {zeros + "--set terms=1", "pass"},
      {zeros + "NarrowCentring", "raw"},
      {"DropsShortBeat", "raw dropped_term"},
      {"DropsShortBeat --set terms=8", "pass"},
  });
}

TEST_CASE("an accumulator never overflows, wraps, or saturates after each beat") {
  const std::string narrow = "--set acc=int17 --tie acc_bits=17 ";
  const std::string saturating = narrow + "--set acc_overflow=saturate --tie acc_saturates=1 ";
  TestDesign("mac").expect_each({
      {narrow, "raw acc_width", "acc_overflow=wrap"},
      {narrow + "--set acc_overflow=wrap", "pass"},
      {narrow + "--set acc_overflow=wrap --tie acc_saturates=1", "raw acc_width|overflow", "acc_overflow=saturate"},
      {saturating, "pass"},
      {saturating + "SaturatesEachTerm", "raw"},
      {saturating + "SaturatesAtEnd", "raw"},
  });
}

TEST_CASE("ports of every shape carry lanes") {
  const auto with = [](const std::string& from, const std::string& to) { return TestDesign("layouts", {{from, to}}); };
  TestDesign("layouts").expect_each({
      {"", "pass"},
      {"Transposed", "raw lane_order"},
      {"-P Rows=2 -P Width=7", "pass"},
  });
  std::string listed;
  for (int lane = 0; lane < 6; ++lane) listed += fmt::format(R"("g_row[{}].g_col[{}].sum", )", lane / 3, lane % 3);
  const std::string flat = R"({ port = "flat", lanes = "row col" })";
  for (const std::string& raw : Words{
           R"({ port = "packed_2d", lanes = "row col" })",
           R"({ port = "unpacked_2d", lanes = "row col" })",
           R"({ port = "descending", lanes = "row col" })",
           R"({ port = "from_one", lanes = "row col" })",
           R"({ port = "transposed", lanes = "col row" })",
           R"({ port = "mirrored", lanes = "row -col" })",
           R"({ port = "padded[68:3]", lanes = "row col" })",
           R"({ port = "negated", lanes = "row col", scale = -1, offset = -1 })",
           "[" + listed + "]",
       }) {
    with(flat, raw).expect_each({{"", "pass"}, {"LastLaneOffByOne", "raw"}});
  }
  for (const char* port : {"wide", "huge"})
    with(R"("flat")", to_toml(port)).expect_each({{"", "pass"}, {"TopBitLow", "raw"}});
}

TEST_CASE("inputs may be unpacked, wider than their type, or one port a lane") {
  const auto expect_right_only_from = [](int source, const std::string& untied, const std::string& x) {
    TestDesign("layouts", {{untied, "x_flat = 0"}, {R"({ port = "x_flat", lanes = "row k" })", x}})
        .expect_each({{fmt::format("--tie source={}", source), "pass"}, {"", "raw"}});
  };
  expect_right_only_from(1, "x_unpacked = 0", R"({ port = "x_unpacked", lanes = "k row" })");
  expect_right_only_from(2, "x_wide = 0", R"({ port = "x_wide", lanes = "row k" })");
  expect_right_only_from(3, "x00 = 0, x01 = 0, x10 = 0, x11 = 0",
                         R"({ port = ["x00", "x01", "x10", "x11"], lanes = "row k" })");
}

TEST_CASE("a field repeats along an axis that it lacks, in the order of beats") {
  const auto ordered = [](const std::string& in, const std::string& out) {
    return TestDesign("serial", {{R"(x = "x")", fmt::format(R"(x = {{ port = "x", beats = "{}" }})", in)},
                                 {R"(raw = "sum")", fmt::format(R"(raw = {{ port = "sum", beats = "{}" }})", out)}});
  };
  TestDesign("serial").expect_each({{"", "pass"}, {"KeepsFirstBias", "raw"}});
  ordered("col row k", "col row").expect({"", "pass"});
  ordered("-row -col -k", "-row -col").expect({"", "pass"});
  ordered("col row k", "row col").expect({"", "raw lane_order"});
  ordered("row col k", "-row").expect({"", "raw lane_order"});
}

TEST_CASE("a clock may be active on its falling edge") {
  TestDesign("serial", {{R"("clk")", R"("!clk")"}})
      .expect_each({{"-P FallingEdge=1", "pass"}, {"-P FallingEdge=1 KeepsFirstBias", "raw"}});
}

TEST_CASE("an input without valid idles on zero products, and only enabled cycles count") {
  TestDesign("pipeline")
      .expect_each({
          {"", "pass"},
          {"SumIgnoresEnable", "fail"},
          {"OutputIgnoresEnable", "fail"},
          {"LastIgnoresEnable", "fail"},
          {"SumIgnoresEnable --stalls 0", "pass"},
          {"ResetLeavesSum", "fail"},
      });
  TestDesign("pipeline", {{R"("enable")", R"("!enable")"}}).expect_each({{"--tie inverted=1", "pass"}, {"", "fail"}});
}

TEST_CASE("latency counts clock edges to the first result, and further beats follow at once") {
  TestDesign("pipeline", {{"latency = 2", "latency = 0"}})
      .expect_each({{"--tie stages=0", "pass"}, {"--tie stages=1", "protocol latency"}});
  const TestDesign pipeline("pipeline");
  pipeline.expect({"GapBetweenColumns", "fail"});
  for (const int stages : {1, 5}) {
    const Run run = pipeline.expect({fmt::format("--tie stages={}", stages), "protocol latency"});
    CHECK(run.failure("latency") == std::to_string(stages));
  }
}

TEST_CASE("delay and skew count enabled cycles from the accepted handshake") {
  TestDesign("skewed").expect_each({
      {"", "pass"},
      {"--tie in_delay=0", "fail"},
      {"--tie in_skew=1", "fail"},
      {"--tie out_delay=3", "fail"},
      {"--tie out_skew=0", "fail"},
      {"LanesIgnoreEnable", "fail"},
      {"CountsFromOffer", "protocol handshake"},
  });
}

TEST_CASE("skew goes by physical lane, and latency ignores it") {
  const Edit reversed{R"(lanes = "col")", R"(lanes = "-col")"};
  TestDesign("skewed", {reversed, reversed, {R"(valid = "out_valid")", "latency = 8"}})
      .expect_each({{"", "pass"}, {"--tie out_skew=2", "fail"}});
}

TEST_CASE("with after, beats may start in the next cycle and the next weights may be offered at once") {
  TestDesign("preload").expect_each({{"", "pass"}, {"NeedsACycleToSettle", "fail"}, {"TakesNextWeightsEarly", "fail"}});
}

TEST_CASE("without overlap, data is held and the next case starts one cycle after the result") {
  TestDesign("start_done")
      .expect_each({
          {"", "pass"},
          {"NeedsARest", "protocol hang|handshake"},
          {"DoneForTwoCycles", "protocol handshake"},
          {"StopsAtSeven", "raw dropped_term"},
      });
}

TEST_CASE("configuration changes while the design is empty, and lasts for cases back to back") {
  TestDesign("configured")
      .expect_each({
          {"", "pass"},
          {"ReadsConfigOnce", "fail"},
          {"NeedsAGap", "fail"},
          {"ExponentInverted", "output shift"},
      });
  TestDesign("configured", {{"cfg[7:0]", "cfg.gain"}, {"cfg[11:8]", "cfg.exponent"}, {"cfg[23:16]", "cfg.zero_point"}})
      .expect({"", "pass"});
}

TEST_CASE("signals inside the design are watched, valid and ready among them") {
  TestDesign("channels", {{R"("sum_valid")", R"("g_tap[1].u_tap.valid")"},
                          {R"("sum_ready")", R"("!g_tap[1].u_tap.stall")"},
                          {R"("sum")", R"("g_tap[1].u_tap.sum")"},
                          {"fault = 0", "fault = 0, sum_ready = 1"}})
      .expect_each({{"", "pass"}, {"InnerSumWrong", "raw"}});
}

}  // namespace bitexact::test
