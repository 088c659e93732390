// `bitexact export --model`, with its bench run in Icarus.
#include "tb/tests/icarus.hpp"

namespace bitexact::test {
namespace {

const fs::path shapes = in_repository("examples/network/shapes.npz");
const fs::path forms = in_repository("tb/network/testdata/optimized.npz");

TEST_CASE("a network's bench passes the engine, and fails one whose accumulator its sums overflow") {
  const Workspace work;
  const Words small{"--model", shapes, "--cases", "1", "--stalls", "20", "-P", "Rows=3", "-P", "Cols=5"};
  const BenchRun right = export_and_run(work, small);
  CHECK(right.verdict == "PASS");
  // Five layers of four inputs, and four results in each of 15 lanes.
  CHECK_THAT(right.output, ContainsSubstring("1200 of 1200 values"));

  Words narrow = small;
  narrow.insert(narrow.end(), {"-P", "AccWidth=14"});
  CHECK(export_and_run(work, narrow).verdict == "FAIL");
}

TEST_CASE("one engine takes layers of every type and recipe") {
  const Workspace work;
  const Run run =
      work.run({"export", "--model", forms, "--cases", "1", "-P", "Rows=2", "-P", "Cols=2", "--out", "bench"});
  CHECK_THAT(run.output, ContainsSubstring("34 cases") && !ContainsSubstring("note:"));
  CHECK(run_bench(work).verdict == "PASS");
}

TEST_CASE("a network's bench has every tile, and says where it stands for less than the runtime") {
  const Workspace work;
  const auto exported = [&](Words arguments) {
    arguments.insert(arguments.begin(), {"export", "--out", "bench"});
    return work.run(arguments);
  };
  // Each of four inputs has 36 + 18 + 18 + 36 + 1 tiles of 16 x 16.
  CHECK_THAT(exported({"--model", shapes}).output, ContainsSubstring("436 cases") && !ContainsSubstring("note:"));
  CHECK_THAT(exported({"--model", shapes, "--cases", "1", "--set", "rounding=floor"}).output,
             ContainsSubstring("is not what ONNX Runtime gives"));
  CHECK_THAT(exported({in_repository("examples/tflite_rescale/design.toml"), "--model", forms}).output,
             ContainsSubstring("conv_2d:37 is left out"));
  CHECK(exported({"--model", shapes, "--case", "case.json"}).status == exit_bad_input);
  CHECK(exported({"--input", "x.npy"}).status == exit_bad_input);
}

}  // namespace
}  // namespace bitexact::test
