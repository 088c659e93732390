// The harness is as hard as a lawful neighbour, and no harder: patient, slow and long-lived, but never unfair.
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

const Edit long_sums{"terms = [1, 100]", "terms = 200"};

Edit in_rtl(const std::string& line) { return {"[contract]", line + "\n[contract]"}; }
Edit in_output(const std::string& line) { return {"[[output]]", "[[output]]\n" + line}; }

// The fault is found, is explained in these words, and its saved case is small and fails again.
void expect_explained(const TestDesign& design, const Trial& trial, const std::string& words) {
  INFO(trial.options);
  CHECK_THAT(design.expect(trial).failure("text"), ContainsSubstring(words));
  const Workspace& workspace = design.workspace();
  const std::string saved = read_file(workspace.path() / "out/case.json");
  CHECK(saved.size() < 40000);
  workspace.write("case.json", saved);
  CHECK(workspace.run_for_result({"replay", "case.json", "--no-wave"}).status == exit_wrong_design);
  CHECK(workspace.run_for_result({"replay", "case.json", "--no-wave", "--tie", "fault=0"}).status == exit_pass);
}

}  // namespace

TEST_CASE("a right design goes through every drill, and the summary says so") {
  const Run run = TestDesign("buffered").expect({"", "pass"});
  for (const char* goal :
       {"a receiver that waits for valid on output 1", "a stall of output 1 until the design is full",
        "a reset when the design is full", "4,200 idle cycles between cases", "4,200 idle cycles inside a case",
        "junk in the lanes past terms"}) {
    INFO(goal);
    CHECK(run.status_of(goal) == "hit");
  }
  CHECK(run.count("stimulus", "long_run") > 65536);
  CHECK_THAT(run.output, ContainsSubstring("of the shortest cases with no reset"));
  TestDesign("buffered", {long_sums}).expect({"", "pass"});
  TestDesign("buffered", {in_rtl("timeout = 20")}).expect({"", "pass"});
}

TEST_CASE("valid must not wait for ready, unless the design file allows it") {
  const TestDesign strict("buffered");
  const TestDesign lenient("buffered", {in_output("waits_for_ready = true"), in_rtl("timeout = 20")});
  for (const char* fault : {"ValidGatedByReady", "StagesWaitForReady"}) {
    expect_explained(strict, {fault, "protocol hang"}, "waits_for_ready = true");
    lenient.expect({fault, "pass"});
  }
  lenient.expect({"ComparesCounts", "protocol"});
}

TEST_CASE("a stall lasts until the design is full, however long its sums") {
  expect_explained(TestDesign("buffered"), {"NeverPushesBack", "protocol handshake"}, "output 1 is not ready until");
  TestDesign("buffered", {long_sums}).expect({"NeverPushesBack", "protocol handshake"});
}

TEST_CASE("a design that cannot push back is not stalled until it is full") {
  const Run run =
      TestDesign("buffered", {{"ready = \"in_ready\"\n", ""}}).expect({"ReadyWhileAsleep --stalls 0", "pass"});
  CHECK(run.status_of("a stall of output 1 until the design is full") == "unreachable");
}

TEST_CASE("gaps last thousands of cycles, between cases, inside them and at the output") {
  const TestDesign buffered("buffered");
  expect_explained(buffered, {"ReadyWhileAsleep", "protocol"}, "input 1 is idle before a case");
  expect_explained(buffered, {"SleepClearsSum", "protocol handshake"},
                   "inside a case until nothing has moved for 3,000");
  expect_explained(buffered, {"DropsOldResult", "protocol handshake"}, "output 1 is not ready until");
  expect_explained(buffered, {"RaceIntoSleep --cases 20000", "protocol"}, "input 1 is idle");
}

TEST_CASE("sources are steadily slow, at many rates") {
  const TestDesign buffered("buffered");
  expect_explained(buffered, {"LocksOntoRate --cases 20000", "protocol handshake"}, "input 1 has a gap");
  expect_explained(buffered, {"StarvesInLongSum", "protocol handshake"}, "input 1 has a gap");
}

TEST_CASE("a long run wraps a count of 16 bits, with the design empty and with it full") {
  const TestDesign buffered("buffered");
  expect_explained(buffered, {"ComparesCounts", "protocol"}, "a run of 65,536 fails, and one of 65,535 passes");
  expect_explained(buffered, {"WrongAtWrap", "raw"}, "a run of 65,536 fails, and one of 65,535 passes");
  expect_explained(buffered, {"FullLostAtWrap", "protocol handshake"}, "It takes many cases with no reset");
}

TEST_CASE("resets come at every level of fill") {
  const TestDesign buffered("buffered");
  for (const char* fault : {"FullSurvivesReset", "SevenSurviveReset", "LastStageSurvivesReset"})
    expect_explained(buffered, {fault, "protocol uninitialised"}, "some state survives the reset");
}

TEST_CASE("queues at the inputs are filled and reset, though no output can stall") {
  const TestDesign joined("joined");
  joined.expect_each({{"", "pass"}, {"SlowCore", "pass"}});
  for (const char* fault : {"FullXSurvivesReset", "FullWSurvivesReset", "BothFullSurviveReset"})
    expect_explained(joined, {fault, "raw|protocol uninitialised"}, "some state survives the reset");
  joined.expect({"WaitWhenFullClearsSum", "protocol handshake"});
}

TEST_CASE("enable stays low for thousands of cycles inside a sum") {
  TestDesign("joined").expect({"LongFreezeClearsSum", "protocol handshake"});
}

TEST_CASE("a result of several beats is stalled for long, and reset, when it is partly sent") {
  TestDesign("packets").expect_each({
      {"", "pass"},
      {"RestartsAfterFirstBeat", "protocol"},
      {"RestartsAtLastBeat", "protocol"},
      {"HalfSentSurvivesReset", "protocol|output uninitialised"},
  });
}

TEST_CASE("a receiver waits for valid after a long rest too") {
  expect_explained(TestDesign("packets"), {"WokenByReady", "protocol"}, "waits_for_ready = true");
}

TEST_CASE("no valid comes in the first cycle after reset, but in a saved case of version 1") {
  const TestDesign buffered("buffered");
  buffered.expect({"RegistersReset", "pass"});
  const Workspace workspace;
  for (const int version : {1, 2}) {
    workspace.write("case.json", fmt::format(R"({{"format": "bitexact case", "version": {}, "power_up": -1,
        "design": {{"path": {}, "relative_path": "", "parameters": [], "set": [], "tie": ["fault=17"]}},
        "segments": [{{"stalls": {{}}, "stalls_repeat_after": 0, "reset_after": 0, "cases": [{{"x": [2], "w": [3]}}]}}]}})",
                                             version, to_json(buffered.path().string())));
    CHECK(workspace.run_for_result({"replay", "case.json", "--no-wave"}).status ==
          (version == 1 ? exit_wrong_design : exit_pass));
  }
}

TEST_CASE("reset lasts for reset_cycles, and a longer one that passes is suggested") {
  const Run run = TestDesign("buffered").expect({"ResetFlushesStages", "protocol uninitialised"});
  CHECK_THAT(run.failure("text"), ContainsSubstring("write reset_cycles = 16"));
  TestDesign("buffered", {in_rtl("reset_cycles = 13")}).expect({"ResetFlushesStages", "pass"});
  TestDesign("buffered", {in_rtl("reset_cycles = 11")}).expect({"ResetFlushesStages", "protocol"});
  TestDesign("buffered", {in_rtl("reset_cycles = 1")}).expect({"", "pass"});
}

TEST_CASE("lanes past terms hold junk where a port carries terms, unless pad says zero") {
  expect_explained(TestDesign("buffered"), {"UsesWholeBeat", "raw padding"}, R"(pad = "zero")");
  TestDesign("buffered", {{"[[input]]", "[[input]]\npad = \"zero\""}}).expect({"UsesWholeBeat", "pass"});
  TestDesign("mac", {{R"(pad = "zero")", R"(pad = "junk")"}}).expect({"", "raw|protocol padding"});
}

TEST_CASE("checks that fire only on idle junk or on unwritten registers do not count, and others do") {
  const TestDesign decoder("decoder");
  CHECK_THAT(decoder.expect({"", "pass"}).output, ContainsSubstring("junk of idle cycles"));
  decoder.expect_each({
      {"AssertsOnJunk", "pass"},
      {"JunkLeaks", "fail"},
  });
  expect_explained(decoder, {"FloorHasNoItem", "protocol assertion"}, "decoder.sv");
  expect_explained(decoder, {"RareOverlap", "protocol assertion"}, "multiple matches");
  expect_explained(decoder, {"AssertsOnData", "protocol assertion"}, "nothing to scale");
}

TEST_CASE("the keys of pacing refuse what makes no sense") {
  const auto refusal = [](const std::string& name, const Edit& edit) {
    const Run run = TestDesign(name, {edit}).check("");
    CHECK(run.status == exit_bad_input);
    return run.output;
  };
  CHECK_THAT(refusal("buffered", {"[[input]]", "[[input]]\npad = \"ones\""}), ContainsSubstring(R"("junk" or "zero")"));
  CHECK_THAT(refusal("buffered", in_rtl("reset_cycles = 0")), ContainsSubstring("reset_cycles"));
  CHECK_THAT(refusal("decoder", in_output("waits_for_ready = true")), ContainsSubstring("with valid and ready"));
}

}  // namespace bitexact::test
