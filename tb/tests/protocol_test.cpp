// Handshakes, resets and power-up: every check of the protocol catches a wrong design and lets odd but right ones pass.
#include "tb/tests/planted.hpp"

namespace bitexact::test {

TEST_CASE("a stream that keeps the rules passes, however oddly") {
  TestDesign("stream").expect_each({
      {"", "pass"},
      {"--stalls 0", "pass"},
      {"--stalls 90", "pass"},
      {"ReadyWaitsForValid", "pass"},
      {"NoisyInReset", "pass"},
      {"JunkWhileInvalid", "pass"},
      {"SlowToAnswer", "pass"},
  });
}

TEST_CASE("nothing passes having compared nothing") {
  TestDesign("stream").expect_each({
      {"NeverValid", "protocol hang"},
      {"NeverReady", "protocol hang"},
      {"StuckAtZero", "raw"},
  });
}

TEST_CASE("missing, extra and reordered results are faults of the protocol") {
  TestDesign("stream").expect_each({
      {"LosesResult", "protocol handshake|hang"},
      {"RepeatsResult", "protocol handshake"},
      {"ResultWhenIdle", "protocol handshake"},
      {"ResultWhenIdle --stalls 0", "protocol handshake"},
      {"Reorders", "protocol handshake"},
      {"Deadlocks", "protocol hang"},
  });
}

TEST_CASE("every cycle in the middle of a long sum at full rate is watched") {
  TestDesign("stream", {{"terms = [1, 6]", "terms = 40"}})
      .expect_each({
          {"--stalls 0", "pass"},
          {"ReadyComesAndGoes --stalls 0", "pass"},
          {"ValidInMidSum --stalls 0", "protocol handshake"},
          {"AssertionInMidSum --stalls 0", "protocol assertion"},
      });
}

TEST_CASE("a result must stand until it is taken") {
  TestDesign("stream").expect_each({
      {"ChangesWhileStalled", "protocol handshake"},
      {"WithdrawsValid", "protocol handshake"},
      {"IgnoresReady", "protocol handshake"},
      {"IgnoresReady --stalls 0", "pass"},
  });
}

TEST_CASE("first and last are checked on outputs") {
  const TestDesign stream("stream");
  CHECK_THAT(stream.expect({"WrongFirst", "protocol handshake"}).failure("text"), ContainsSubstring("out_first"));
  CHECK_THAT(stream.expect({"WrongLast", "protocol handshake"}).failure("text"), ContainsSubstring("out_last"));
}

TEST_CASE("data, first and last carry junk while valid is low") {
  TestDesign("stream").expect_each({
      {"AddsWithoutValid", "protocol handshake"},
      {"LastWithoutValid", "protocol handshake"},
      {"FirstWithoutValid", "protocol handshake"},
  });
}

TEST_CASE("state that depends on power-up values is found") {
  TestDesign("stream").expect_each({
      {"PowerUpOne", "raw|protocol uninitialised"},
      {"PowerUpZero", "raw|protocol uninitialised"},
      {"QueueNotReset", "protocol uninitialised|handshake"},
  });
}

TEST_CASE("a reset must drop the work in flight") { TestDesign("stream").expect({"QueueOnlyInitialised", "protocol"}); }

TEST_CASE("the design's own assertions are on") {
  const Run run = TestDesign("stream").expect({"AssertionFires", "protocol assertion"});
  CHECK_THAT(run.failure("text"), ContainsSubstring("the queue is full") && ContainsSubstring("stream.sv"));
}

TEST_CASE("timeout is how long a design may make no progress") {
  TestDesign("stream", {{"[contract]", "timeout = 60\n[contract]"}})
      .expect_each({
          {"", "pass"},
          {"SlowToAnswer", "protocol hang"},
      });
}

TEST_CASE("handshakes may be active low") {
  std::vector<Edit> edits{{"inverted = 0", "inverted = 1"}};
  for (const std::string port : {"in_valid", "in_ready", "out_valid", "out_ready"})
    edits.push_back({'"' + port, "\"!" + port});
  TestDesign("stream", edits)
      .expect_each({
          {"", "pass"},
          {"IgnoresReady", "protocol handshake"},
          {"--tie inverted=0", "protocol"},
      });
}

TEST_CASE("each channel stalls on its own") {
  TestDesign("channels")
      .expect_each({
          {"", "pass"},
          {"AssumesWIsThere", "protocol handshake|hang"},
          {"AssumesBiasIsThere", "protocol handshake|hang"},
          {"OutputsShareReady", "protocol handshake"},
          {"OutputsShareReady --stalls 0", "pass"},
      });
}

}  // namespace bitexact::test
