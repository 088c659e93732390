// Faults of arithmetic: the kinds seen in public bug reports, and one for each kind of diagnosis.
#include <set>
#include <span>

#include "golden/scale.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

// Runs cases, given as JSON, back to back.
Run replay_cases(const TestDesign& design, const std::string& options, const std::string& cases) {
  const Workspace workspace;
  workspace.write("case.json", fmt::format(R"({{"format": "bitexact case", "version": 1, "power_up": 1,
      "design": {{"path": {}, "relative_path": "", "parameters": [], "set": [], "tie": []}},
      "segments": [{{"stalls": {{}}, "stalls_repeat_after": 0, "reset_after": 0, "cases": [{}]}}]}})",
                                           to_json(design.path().string()), cases));
  return workspace.run_for_result(followed_by({"replay", "case.json", "--no-wave"}, design.arguments(options)));
}

// The number that opens the line "expected" or "got" about the first wrong value.
std::string first_wrong(const Run& run, const char* line) {
  return split(run.result.at("failure").at("first_wrong").at(line).text(), " ,:").front();
}

struct ReportedFault {
  std::string what, contract, fault, verdict;
  std::string cases;          // The report's worked example,
  std::int64_t right, wrong;  // and its first result.
};

// The right design passes, the default run catches the wrong one, and the worked example gives both of its values.
void expect_reported(const TestDesign& design, std::span<const ReportedFault> reports) {
  std::set<std::string> contracts;
  for (const ReportedFault& report : reports) {
    INFO(report.what);
    const std::string faulty = report.contract + " " + report.fault;
    if (contracts.insert(report.contract).second) design.expect({report.contract, "pass"});
    design.expect({faulty, report.verdict});
    const Run right = replay_cases(design, report.contract, report.cases);
    const Run wrong = replay_cases(design, faulty, report.cases);
    INFO(right.output << wrong.output);
    CHECK(right.status == exit_pass);
    CHECK(wrong.status == exit_wrong_design);
    CHECK(first_wrong(wrong, "expected") == std::to_string(report.right));
    CHECK(first_wrong(wrong, "got") == std::to_string(report.wrong));
  }
}

// w has the two columns of each term side by side.
std::string sum_case(const std::string& x, const std::string& w, int bias = 0) {
  return fmt::format(R"({{"x": [{}], "w": [{}], "bias": {}, "shift": 0}})", x, w, bias);
}

std::string conversion_case(std::int64_t acc, std::int64_t multiplier, int shift, int zero_point = 0) {
  return fmt::format(R"({{"acc": [{0}, {0}], "multiplier": {1}, "shift": {2}, "zero_point": {3}}})", acc, multiplier,
                     shift, zero_point);
}

}  // namespace

TEST_CASE("reported faults in sums are caught") {
  const TestDesign mac("mac");
  const ReportedFault reports[] = {
      {"partial sum too narrow", "", "NarrowPartialSum", "raw", sum_case("100, 3", "2, 2, 4, 4"), 212, -44},
      {"signed read as unsigned", "", "UnsignedX", "raw signedness", sum_case("-56", "2, 2"), -112, 400},
      {"narrow operand not extended", "--set x=int3", "ThreeBitsPadded", "raw signedness", sum_case("-3", "3, 3"), -9,
       15},
      {"operand wider than the multiplier", "--set x=int20 --set acc=int40 --tie acc_bits=40", "EighteenBitPort", "raw",
       sum_case("262149", "2, 2"), 524298, 10},
      {"pair of products saturates", "--set x=uint8", "PairSaturates", "raw",
       sum_case("255, 255", "127, 127, 127, 127"), 64770, 32767},
      {"most negative times itself", "", "BoothCorner", "raw most_negative", sum_case("-128", "-128, -128"), 16384, 0},
      {"borrow between packed lanes", "", "PackedBorrow", "raw", sum_case("5", "-2, 3"), 15, 14},
      {"product not extended into a wider sum", "", "ProductNotExtended", "raw", sum_case("-3", "5, 5", 20), 5, 65541},
      {"padded with 0", "--set x_zero=-128", "PaddedWithZero", "raw", sum_case("-128, -118, -108", "1, 1, 2, 2, 3, 3"),
       80, 208},
      {"accumulator never cleared", "", "NeverCleared", "raw stale_accumulator",
       sum_case("2", "3, 3") + "," + sum_case("4", "5, 5"), 20, 26},
      {"control not delayed with its data", "", "SignFromPort", "fail",
       sum_case("3", "4, 4", 100) + "," + sum_case("1", "-1, -1"), 112, 88},
  };
  expect_reported(mac, reports);
}

TEST_CASE("reported faults in conversions are caught") {
  // Only `out` is observed, as in most of the reports.
  const TestDesign converter("converter", {{R"(pre_clip = { port = "pre_clip", lanes = "col" })", ""},
                                           {R"(saturated = { port = "saturated", lanes = "col" })", ""}});
  const std::string shifter = "--set multiplier=1 --set shift=[0,15] --set zero_point=0 ";
  const std::string int32 = " --set out=int32 --tie out_bits=32";
  const ReportedFault reports[] = {
      {"logical shift for arithmetic",
       shifter + "--set acc=int16 --set rounding=floor --set out=int16 --tie out_bits=16", "LogicalShift", "output",
       conversion_case(-20, 1, 2), -5, 16379},
      {"tie rules differ", shifter + "--set rounding=half_away", "TiesUp", "output rounding",
       conversion_case(-832, 1, 7), -7, -6},
      {"rounded twice", "--set recipe=single", "RoundsTwice", "output recipe", conversion_case(7984, 1583594044, 40),
       11, 12},
      {"rounding carry escapes the clamp", shifter, "RangeCheckedFirst", "output", conversion_case(255, 1, 1), 127,
       -128},
      {"shift of zero", shifter + int32, "HalfOfShiftZero", "output", conversion_case(5, 1, 0), 5, -2147483643},
      {"rounding stage one bit short", "--set rounding=half_up" + int32, "NarrowRounder", "output",
       conversion_case(3 << 29, INT32_MAX, 31), 1610612735, -536870913},
      {"limits computed in 32 bits", shifter + "--set acc=int64 --set out=int64 --tie out_bits=64", "Limits32",
       "output", conversion_case(4294967296, 1, 0), 4294967296, 2147483647},
      {"wrap where it should saturate", shifter, "Wraps", "output overflow", conversion_case(-236, 1, 0), -128, 20},
      {"ReLU clamps at 0", "--set relu=true", "ReluAtZero", "output clamp|zero_point",
       conversion_case(56, 1 << 30, 31, -128), -100, 0},
      {"one scale for all channels", "", "OneScale", "output",
       R"({"acc": [100, 100], "multiplier": 1073741824, "shift": [31, 32], "zero_point": 0})", 25, 50},
  };
  expect_reported(converter, reports);
}

TEST_CASE("a result lost under a stall is caught") {
  TestDesign("stream").expect({"OverwritesWhenFull", "protocol handshake|hang"});
}

TEST_CASE("the reference keeps a product of scales in float32 apart from one in double") {
  const auto converted = [](ScaleFormula formula) {
    const Scale scale = to_q31(real_scale(0.27F, 0.029F, 0.2F, formula));
    const Workspace workspace;
    workspace.write("rows.csv", fmt::format("acc,multiplier,shift,zero_point,qmin,qmax,recipe,rounding,overflow\n"
                                            "625,{},{},0,-128,127,double,,saturate\n",
                                            scale.multiplier, scale.shift));
    return workspace.run({"convert", "rows.csv"}).output;
  };
  CHECK_THAT(converted(ScaleFormula::float64), ContainsSubstring(",24,24,0"));
  CHECK_THAT(converted(ScaleFormula::float32_product), ContainsSubstring(",25,25,0"));
}

TEST_CASE("an output is read with its sign, though its port is unsigned") {
  const TestDesign stream("stream");
  const std::string cases = R"({"x": [-40], "w": [63, 63]})";
  CHECK(replay_cases(stream, "", cases).status == exit_pass);
  CHECK(first_wrong(replay_cases(stream, "StuckAtZero", cases), "expected") == "-2520");
}

TEST_CASE("the stimulus is large enough to find what small values miss") {
  const TestDesign mac("mac");
  CHECK(replay_cases(mac, "NarrowPartialSum", sum_case("2, 1", "3, 3, 4, 4")).status == exit_pass);
  mac.expect({"NarrowPartialSum --cases 0", "raw"});
}

TEST_CASE("clamping does not hide the sums") {
  const TestDesign outputs_only("mac", {{R"(raw = { port = "raw", lanes = "col" })", ""}});
  const Run run = outputs_only.expect({"--cases 20000", "pass"});
  CHECK(2 * (run.count("saturated", "low") + run.count("saturated", "high")) < run.count("out", "compared"));
  CHECK_THAT(outputs_only.expect({"UnsignedX", "raw|unobserved"}).failure("text"),
             ContainsSubstring("The sum should be "));
  outputs_only.expect_each({{"PackedBorrow", "raw|unobserved"}, {"BoothCorner", "raw|unobserved"}});
  // With the sums observed, one that clamps to the right output is still wrong.
  const Run hidden = replay_cases(TestDesign("mac"), "BiasEveryBeat", sum_case("-58, 0, 0", "1, 1, 0, 0, 0, 0", -71));
  CHECK(first_wrong(hidden, "expected") == "-129");
  CHECK(first_wrong(hidden, "got") == "-200");
}

TEST_CASE("a failure fails the run under every mix of options") {
  const TestDesign mac("mac");
  for (const std::string options : {"--json", "--jobs 1", "--jobs 3", "--stalls 50", "--seconds 0.2", "--seed 7"}) {
    CHECK(mac.expect({"TiesUp " + options, "output"}).result.at("verdict").text() == "fail");
  }
}

TEST_CASE("faults in sums are named") {
  TestDesign("mac").expect_each({
      {"--tie acc_bits=19", "raw acc_width", "acc=int19 acc_overflow=wrap"},
      {"NarrowProducts", "raw product_width"},
      {"UnsignedX", "raw signedness", "x=uint8"},
      {"--set x_zero=int8 XZeroIgnored", "raw zero_point"},
      {"--set w_zero=int8 WZeroAdded", "raw zero_point"},
      {"BiasIgnored", "raw bias"},
      {"BiasEveryBeat", "raw bias"},
      {"RoundedTerms", "raw rounded_terms"},
      {"DropsFirstTerm", "raw dropped_term"},
      {"SwappedColumns", "raw lane_order"},
  });
}

TEST_CASE("faults in conversions are named") {
  fixed_converter().expect_each({
      {"LongShift", "output shift"},
      {"TiesUp", "output rounding", "rounding=half_up"},
      {"RoundsTwice", "output recipe", "recipe=double"},
      {"NarrowMagnitude", "output most_negative"},
      {"Wraps", "output overflow", "overflow=wrap"},
      {"ZeroPointNegated", "output zero_point"},
      {"ZeroPointFirst", "output zero_point|rounding"},
      {"CrossedBits", "output unknown"},
      {"OneValueWrong --set acc=int16 --set multiplier=1 --set shift=8 --set zero_point=0", "output unknown"},
  });
}

TEST_CASE("faults of a written formula are named in its own words, alone and in pairs") {
  const TestDesign subtle("subtle");
  subtle.expect({"", "pass"});
  CHECK_THAT(subtle.expect({"SignThenWidth", "raw signedness"}).failure("text"),
             ContainsSubstring("'sample' is read as an unsigned number of 8 bits, and") &&
                 ContainsSubstring("wraps at 15 bits"));
  CHECK_THAT(subtle.expect({"MixesSigns", "raw signedness"}).failure("text"),
             ContainsSubstring("'sample' is read as an unsigned") && ContainsSubstring("wraps at 16 bits"));
  CHECK_THAT(subtle.expect({"InvertsOneLane", "raw"}).failure("text"),
             ContainsSubstring("In lane 1 of each beat alone, 'sample' has its bits inverted"));
}

TEST_CASE("a stale value is not blamed on reset, nor an input of another case on the protocol") {
  const TestDesign blend("blend");
  const auto text_of = [&](const char* fault, const char* verdict) {
    return blend.expect({fault, verdict}).failure("text");
  };
  blend.expect({"", "pass"});
  CHECK_THAT(text_of("EarlySelect", "output latency"), ContainsSubstring("takes 'sel' from the next case"));
  CHECK_THAT(text_of("EarlyBase", "output latency"), ContainsSubstring("+ q', 'q' comes from the next case"));
  CHECK_THAT(text_of("KeepsResult", "output unknown"), ContainsSubstring("still has the value of the case before"));
  CHECK_THAT(text_of("ShortTable", "output"), ContainsSubstring("It arises at"));
  CHECK_THAT(TestDesign("subtle").expect({"LateTap", "raw latency"}).failure("text"),
             ContainsSubstring("takes 'tap' from the beat before"));
}

TEST_CASE("a difference has no zero point, and the least entry of a table is not the most negative value") {
  TestDesign("blend").expect_each({{"NarrowDifference", "output product_width"}, {"WrongEntry", "output unknown"}});
}

TEST_CASE("experiments say what a failure needs") {
  const TestDesign subtle("subtle");
  const auto text_of = [&](const char* fault) { return subtle.expect({fault, "fail"}).failure("text"); };
  CHECK_THAT(text_of("GarblesOneLane"), ContainsSubstring("only at k = 1"));
  CHECK_THAT(text_of("GarblesFirstCase"), ContainsSubstring("the first case after a reset"));
  CHECK_THAT(text_of("GarblesOneLength"), ContainsSubstring("a length of 5 terms"));
  CHECK_THAT(text_of("GarblesBackToBack"), ContainsSubstring("back to back: offered only once in 2 cycles"));
  CHECK_THAT(text_of("GarblesBackToBack --stalls 0"), !ContainsSubstring("offered only once"));
  CHECK_THAT(text_of("SelectsOutside"),
             ContainsSubstring("subtle.sv:57.") && !ContainsSubstring("may arise") && !ContainsSubstring("not reset"));
  CHECK_THAT(text_of("DividesByZero"), ContainsSubstring("subtle.sv:65.") && !ContainsSubstring("subtle.sv:57"));
  CHECK_THAT(text_of("StartsUnset"), ContainsSubstring("not reset") && !ContainsSubstring("subtle.sv"));
  CHECK_THAT(text_of("Stops"), ContainsSubstring("a halt in cycle") && ContainsSubstring("case 2 of the 2 saved"));
}

TEST_CASE("the cases before a break of the protocol are counted") {
  const Run run = TestDesign("subtle").expect({"Stops", "protocol"});
  CHECK(run.count("stimulus", "directed") > 1);
  CHECK(run.count("stimulus", "directed") == run.count("failure", "case_number"));
  CHECK(run.count("raw", "compared") == 0);
}

TEST_CASE("the example is one that the named fault predicts") {
  const Run run = TestDesign("subtle").expect({"DropsLastBeat", "raw dropped_term"});
  CHECK_THAT(run.failure("text"), ContainsSubstring("the last beat is left out"));
  CHECK(first_wrong(run, "got") == "0");
}

TEST_CASE("a saved case has idle junk only if it needs that, and what the design printed is shown as text") {
  const TestDesign subtle("subtle");
  const auto saved_case = [&] { return read_json(subtle.workspace().path() / "out/case.json"); };
  const Run printing = subtle.expect({"Prints", "fail"});
  CHECK(saved_case().at("quiet_idle").boolean());
  CHECK(printing.failure("printed") == "total=1 <b>?[2J");
  const Run adding = subtle.expect({"AddsWhileIdle", "fail"});
  CHECK(saved_case().find("quiet_idle") == nullptr);
  CHECK_THAT(adding.failure("text"), ContainsSubstring("needs the junk on idle inputs"));
}

TEST_CASE("a wrong sum is not blamed on the conversion, nor a wrong conversion on the sum") {
  const TestDesign mac("mac");
  const Run wrong_sum = mac.expect({"BiasIgnored", "raw"});
  const Run wrong_output = mac.expect({"TiesUp", "output rounding"});
  CHECK(wrong_sum.count("out", "mismatches") == 0);
  CHECK(wrong_output.count("raw", "mismatches") == 0);
}

}  // namespace bitexact::test
