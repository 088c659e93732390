// `bitexact model` and `bitexact width --model`, on captured layers. No test here needs a runtime.
#include "tb/network/layer_file.hpp"
#include "tb/network/reference.hpp"
#include "tb/tests/planted.hpp"

namespace bitexact::test {
namespace {

const fs::path shapes = in_repository("examples/network/shapes.npz");

fs::path layer_forms(const std::string& name) { return in_repository("tb/network/testdata/" + name + ".npz"); }

Run run_model(const Workspace& workspace, const fs::path& file, const Words& arguments = {}) {
  return workspace.run_for_result(followed_by({"model", file, "--no-wave"}, arguments));
}

Value manifest_of(const fs::path& capture) { return parse_json(NpzReader(capture).read("manifest").bytes(), ""); }

using ArrayChange = std::function<void(const std::string& name, Tensor&)>;

// A copy of a capture with the given manifest, and with `change` applied to each array.
fs::path edited_capture(const fs::path& capture, const Workspace& workspace, const std::string& manifest,
                        const ArrayChange& change = {}) {
  const NpzReader original(capture);
  std::map<std::string, Tensor> arrays;
  for (const std::string& word : split(manifest, "\"")) {
    if (!original.has(word) || arrays.contains(word)) continue;
    arrays[word] = original.read(word);
    if (change) change(word, arrays[word]);
  }
  Tensor& text = arrays["manifest"] = Tensor({.bits = 8, .is_signed = false}, {std::ssize(manifest)});
  for (std::int64_t index = 0; index < text.size(); ++index) text.set(index, manifest[index]);
  write_npz(workspace.path() / "edited.npz", arrays);
  return workspace.path() / "edited.npz";
}

void check_outputs_equal_the_runtimes(const Workspace& workspace, const fs::path& capture) {
  const LayerFile file(capture, "");
  const NpzReader outputs(workspace.path() / "out/outputs.npz");
  for (std::size_t input = 0; input < file.provenance().inputs.size(); ++input) {
    for (std::size_t index = 0; index < file.layer_count(); ++index) {
      const Layer layer = file.layer(input, index);
      INFO(layer.name);
      CHECK((outputs.read(input == 0 ? layer.key : fmt::format("{}#{}", layer.key, input + 1)) == layer.y));
    }
  }
}

TEST_CASE("every layer form comes out of the engine as it came out of the runtime") {
  const Workspace workspace;
  const fs::path capture = layer_forms(GENERATE("reference", "optimized", "xnnpack", "onnx"));
  const Run run =
      run_model(workspace, capture, {"-P", "Rows=3", "-P", "Cols=5", "--stalls", "20", "--allow-unchecked"});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  check_outputs_equal_the_runtimes(workspace, capture);
  CHECK(run.count("runtime", "compared") > 2000);
  CHECK(run.count("runtime", "mismatches") == 0);
  if (capture.stem() == "onnx") {
    CHECK_THAT(run.output, ContainsSubstring("in_float: its input type is float"));
    const bool reported = run.output.find("on the capturing CPU") != std::string::npos;
    CHECK(reported == (run.count("runtime", "saturated_pairs") > 0));
  }
}

TEST_CASE("the example network passes for each of its inputs, with the same report whatever the jobs") {
  const Workspace workspace;
  const Run run = run_model(workspace, shapes, {"--jobs", "1"});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  check_outputs_equal_the_runtimes(workspace, shapes);
  const Value& stem = run.result.at("layers").items().at(0);
  CHECK(stem.at("macs").integer() == 4 * 24 * 24 * 16 * 25);
  CHECK(stem.at("utilisation").real() > 0.9);
  CHECK(stem.at("utilisation").real() <= 1);
  // Values before clipping lie in -511 to 127: nine powers of two below 0, 0 itself, and seven above.
  CHECK(run.result.at("pre_clip").at("histogram").items().size() == 17);
  CHECK_THAT(run.output, ContainsSubstring("ONNX Runtime 1.26.0, CPU kernels, recipe float32"));
  CHECK(to_json(run_model(workspace, shapes, {"--jobs", "3"}).result.at("layers")) == to_json(run.result.at("layers")));

  const Run width = workspace.run({"width", "--model", shapes, "--json"});
  const Value widths = parse_json(width.output, "");
  CHECK(widths.at("tight_bits").integer() == run.count("accumulator", "bits_needed"));
  CHECK(widths.at("layers").items().at(0).at("acc_bits_needed").integer() == stem.at("acc_bits_needed").integer());
}

TEST_CASE("a narrow accumulator fails in the first layer that overflows") {
  const Workspace workspace;
  const Words narrow{"-P", "Rows=3", "-P", "Cols=5", "-P", "AccWidth=16"};
  const Run run = run_model(workspace, layer_forms("onnx"), narrow);
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  const auto& layers = run.result.at("layers").items();
  const auto first =
      std::ranges::find_if(layers, [](const Value& layer) { return layer.at("acc_bits_seen").integer() > 16; });
  CHECK(run.failure("stage") == "raw");
  CHECK(run.failure("layer") == first->at("name").text());
  CHECK_THAT(run.failure("text"), ContainsSubstring("at " + run.failure("position")));
  CHECK(run.count("out", "mismatches") == 0);
  CHECK(workspace.run({"replay", "out/case.json", "--no-wave"}).status == exit_wrong_design);

  const Words wrapping = followed_by(narrow, {"--set", "acc_overflow=wrap"});
  const Run promised = run_model(workspace, layer_forms("onnx"), wrapping);
  CHECK(promised.count("raw", "mismatches") == 0);
  CHECK(promised.failure("kind") == "acc_width");
  CHECK(promised.failure("layer") == run.failure("layer"));
}

TEST_CASE("a rounding that is not the runtime's is counted against the design") {
  const Workspace workspace;
  const Run run = run_model(workspace, shapes, {"--set", "rounding=floor"});
  INFO(run.output);
  REQUIRE(run.status == exit_wrong_design);
  CHECK(run.failure("kind") == "rounding");
  CHECK(run.count("out", "mismatches") == 0);
  const Value& changed = run.result.at("runtime").at("changed_by_design");
  CHECK(changed.at("outputs").integer() == run.count("runtime", "mismatches"));
  CHECK(changed.at("outputs").integer() > 10000);
  CHECK(changed.at("largest").integer() == 1);
  CHECK_FALSE(NpzReader(workspace.path() / "out/outputs.npz").read(LayerFile(shapes, "").layer(0, 0).key) ==
              LayerFile(shapes, "").layer(0, 0).y);
}

TEST_CASE("the true cause of a changed output is named, and parameters bring their own contract") {
  const Workspace workspace;
  const Words engine = split("-P Rows=3 -P Cols=5 -P AccWidth=16 -P AccSaturate=1 -P MultiplierWidth=16");
  const Run saturating = run_model(workspace, shapes, engine);
  CHECK(saturating.count("raw", "mismatches") == 0);
  CHECK_THAT(saturating.failure("text"), ContainsSubstring("its int16 accumulator overflows"));
  CHECK(workspace.run(followed_by({"check", "--cases", "100"}, engine)).status == exit_pass);

  const Run scale = run_model(workspace, shapes, {"--set", "multiplier=uint10"});
  CHECK(scale.failure("kind") == "shift");
  CHECK_THAT(scale.failure("text"), ContainsSubstring("its scale changes") && !ContainsSubstring("its rounding"));
  // The design has another rounding too, but that matters only at a tie.
  const Run near = run_model(workspace, shapes, {"--set", "multiplier=uint10", "--set", "rounding=half_up"});
  CHECK(near.failure("kind") == "shift");
  const Run both = run_model(workspace, shapes, {"--set", "multiplier=uint10", "--set", "rounding=floor"});
  CHECK(both.failure("kind") == "rounding");
  CHECK_THAT(both.failure("text"), ContainsSubstring("its scale changes") && ContainsSubstring("its rounding changes"));
}

// The example with only its last layer, whose sums need 20 bits and reach 15.
std::string classifier_alone(const std::string& label) {
  Value manifest = manifest_of(shapes);
  const Value layer = manifest.at("runs").items()[0].at("layers").items().back();
  manifest.set("runs", Value::list({Value::table({{"input", label}, {"layers", Value::list({layer})}})}));
  return to_json(manifest);
}

TEST_CASE("an accumulator that some input overflows passes only on the user's own, and says so") {
  const Workspace workspace;
  const Words narrow{"-P", "Rows=3", "-P", "Cols=5", "-P", "AccWidth=16"};
  const Run random =
      run_model(workspace, edited_capture(shapes, workspace, classifier_alone("random (seed 1)")), narrow);
  CHECK(random.status == exit_inconclusive);
  const Run own = run_model(workspace, edited_capture(shapes, workspace, classifier_alone("cat.npy")), narrow);
  CHECK(own.status == exit_pass);
  CHECK_THAT(own.output, ContainsSubstring("PASS, but other inputs can overflow the 16-bit accumulator"));
}

TEST_CASE("a network that relies on the runtime's int32 wrap passes on sums that wrap, and only on those") {
  const Workspace workspace;
  const std::string manifest = classifier_alone("cat.npy");
  const Value entry = manifest_of(shapes).at("runs").items()[0].at("layers").items().back();
  Layer layer = LayerFile(shapes, "").layer(0, 4);
  layer.bias = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
  const LayerReference reference{Lowering(layer)};
  REQUIRE(reference.wrapped > 0);
  const fs::path capture = edited_capture(shapes, workspace, manifest, [&](const std::string& name, Tensor& array) {
    if (name == entry.at("bias").text()) array = Tensor(array.type(), array.shape(), layer.bias);
    if (name == entry.at("y").text()) array = reference.outputs;
  });
  CHECK_THAT(run_model(workspace, capture).output, ContainsSubstring("PASS, but the network relies on sums that wrap"));
  const Words engine = split("-P Rows=3 -P Cols=5 -P XWidth=16 -P OutWidth=16 -P AccWidth=48 -P BiasWidth=48");
  const Run wide = run_model(workspace, capture, engine);
  CHECK(wide.status == exit_wrong_design);
  CHECK_THAT(wide.failure("text"), ContainsSubstring("the runtime's int32 sums wrap"));
}

TEST_CASE("a fault that only synthesis reads fails a network") {
  const Workspace workspace;
  workspace.write("times.sv", R"(module times (input logic signed [7:0] x, w, output logic signed [15:0] p);
`ifdef SYNTHESIS
  assign p = 16'(x * w) | 16'd1;
`else
  assign p = 16'(x * w);
`endif
endmodule
)");
  const fs::path design = workspace.write("times.toml", R"(rtl = { top = "times", sources = ["times.sv"] }
contract = { x = "int8", w = "int8", terms = 1, acc = "int16" }
input = [{ x = "x", w = "w" }]
output = [{ raw = "p" }]
)");
  const Run run =
      run_model(workspace, edited_capture(shapes, workspace, classifier_alone("cat.npy")), {"--design", design});
  INFO(run.output);
  CHECK(run.status == exit_wrong_design);
  CHECK_THAT(run.output, ContainsSubstring("This run is of the text that synthesis reads"));
}

TEST_CASE("the histogram has the limits of the layers' own type, and counts what was clipped") {
  const Workspace workspace;
  Value manifest = manifest_of(layer_forms("onnx"));
  const std::vector<Value>& all = manifest.at("runs").items()[0].at("layers").items();
  const auto named = [&](const std::string& name) {
    return *std::ranges::find(all, name, [](const Value& layer) { return layer.at("name").text(); });
  };
  const Value layers = Value::list({named("groups"), named("conv_integer")});  // uint8, and no conversion.
  manifest.set("runs", Value::list({Value::table({{"input", "i"}, {"layers", layers}})}));
  const Run run = run_model(workspace, edited_capture(layer_forms("onnx"), workspace, to_json(manifest)));
  CHECK(run.count("pre_clip", "low_limit") == 0);
  CHECK(run.count("pre_clip", "high_limit") == 255);
  Wide count, clipped;
  for (const Value& bin : run.result.at("pre_clip").at("histogram").items()) {
    count += bin.at("count").integer();
    clipped += bin.at("clipped").integer();
  }
  CHECK(count == run.result.at("layers").items()[0].at("runtime").at("compared").integer());
  CHECK(clipped == run.count("saturated", "low") + run.count("saturated", "high"));
}

TEST_CASE("a width over a free axis states the length that it holds for") {
  const Workspace workspace;
  Value manifest = manifest_of(layer_forms("onnx"));
  const auto last_line = [&] {
    const fs::path capture = edited_capture(layer_forms("onnx"), workspace, to_json(manifest));
    return split(workspace.run({"width", "--model", capture}).output, "\n").back();
  };
  CHECK_THAT(last_line(), ContainsSubstring("for inputs of the captured shapes"));
  manifest.set("free_axes", "p [1, 32]");
  CHECK_THAT(last_line(), ContainsSubstring("for inputs no larger than p [1, 32]"));
  manifest.set("free_axes", "");
  CHECK_THAT(last_line(), ContainsSubstring("for any input"));
}

TEST_CASE("a runtime that departs from its recipe is reported, and the RTL is not blamed") {
  const Workspace workspace;
  const Value manifest = manifest_of(shapes);
  const std::string output = manifest.at("runs").items()[0].at("layers").items()[1].at("y").text();
  const auto run_with = [&](const std::string& text, int steps) {
    const auto move_one_output = [&](const std::string& name, Tensor& array) {
      if (name == output) array.set(0, array[0] + steps);
    };
    return run_model(workspace, edited_capture(shapes, workspace, text, move_one_output));
  };
  const Run run = run_with(to_json(manifest), 1);
  CHECK(run.status == exit_inconclusive);
  CHECK(run.count("runtime", "mismatches") == 1);
  CHECK_THAT(run.output, ContainsSubstring("departs from its own recipe, first in layer strided"));

  const std::string in_float = replace_all(to_json(manifest), R"("inexact": "")", R"("inexact": "it runs in float")");
  CHECK(run_with(in_float, 1).status == exit_pass);
  CHECK(run_with(in_float, 2).status == exit_inconclusive);
}

TEST_CASE("a conversion block gets the true sums, and an array alone is checked on sums") {
  const Workspace workspace;
  const Run block = run_model(workspace, layer_forms("reference"),
                              {"--design", in_repository("examples/tflite_rescale/design.toml")});
  INFO(block.output);
  CHECK(block.status == exit_inconclusive);
  CHECK(block.result.at("layers").items()[0].at("checked").text() == "outputs");
  CHECK(block.count("runtime", "compared") > 2000);
  CHECK(block.count("runtime", "mismatches") == 0);
  CHECK(block.result.at("macs").integer() == 0);
  CHECK_THAT(block.output, ContainsSubstring("the design cannot express"));
  CHECK_THAT(block.output, ContainsSubstring("\n  sums taken ") && !ContainsSubstring("\n  accumulator "));

  const Run array = run_model(workspace, shapes, {"--design", in_repository("examples/systolic_ws/design.toml")});
  INFO(array.output);
  CHECK_THAT(array.output, ContainsSubstring("PASS, but only sums are checked"));
  CHECK_THAT(array.output, ContainsSubstring("\n  accumulator "));
  CHECK(array.count("runtime", "compared") == 0);
  const Layer layer = LayerFile(shapes, "").layer(0, 1);
  const NpzReader outputs(workspace.path() / "out/outputs.npz");
  CHECK_FALSE(outputs.has(layer.key));
  CHECK(outputs.read(layer.key + ".raw")[100] == LayerReference(Lowering(layer)).sums[100]);
}

TEST_CASE("a user's faulty design fails in the first layer, and a broken protocol ends the run there") {
  const Workspace workspace;
  const TestDesign stream("stream");
  const auto with_fault = [&](const std::string& fault) {
    return run_model(workspace, shapes, followed_by({"--design", stream.path()}, stream.arguments(fault)));
  };
  const Run never_valid = with_fault("NeverValid");
  CHECK(never_valid.failure("kind") == "hang");
  CHECK(never_valid.failure("layer") == "stem");
  CHECK(never_valid.result.at("layers").items().size() == 1);
  CHECK(never_valid.count("runtime", "compared") == 0);

  const Run stuck_at_zero = with_fault("StuckAtZero");
  CHECK(stuck_at_zero.status == exit_wrong_design);
  CHECK(stuck_at_zero.failure("stage") == "raw");
  CHECK(stuck_at_zero.failure("position") == "[0, 0, 0, 0]");
  CHECK(stuck_at_zero.count("raw", "mismatches") > 0);
}

TEST_CASE("a model with a MAC layer that cannot be checked passes only if the user allows it") {
  const Workspace workspace;
  Value manifest = manifest_of(shapes);
  manifest.set("unchecked",
               Value::list({Value::table({{"name", "c"}, {"op", "Conv"}, {"reason", "its bias type is float"}})}));
  const fs::path capture = edited_capture(shapes, workspace, to_json(manifest));
  const Run run = run_model(workspace, capture);
  CHECK(run.status == exit_inconclusive);
  CHECK_THAT(run.output, ContainsSubstring("at most 100% checked"));
  CHECK_THAT(run.output, ContainsSubstring("INCONCLUSIVE: 1 of 6 MAC layers cannot be checked"));
  CHECK_THAT(read_file(workspace.path() / "out/junit.xml"), ContainsSubstring("<error"));

  const Run allowed = run_model(workspace, capture, {"--allow-unchecked"});
  CHECK(allowed.status == exit_pass);
  CHECK_THAT(allowed.output, ContainsSubstring("PASS, but 1 of 6 MAC layers cannot be checked"));
  CHECK(run_model(workspace, capture, {"--allow-unchecked", "--set", "rounding=floor"}).status == exit_wrong_design);

  const Run width = workspace.run({"width", "--model", capture});
  CHECK_THAT(width.output, ContainsSubstring("c: its bias type is float\n21 bits hold every sum of the other layers"));
}

TEST_CASE("the MACs inside another operator count against the share that was checked") {
  const Workspace workspace;
  const std::string alone = replace_all(classifier_alone("i"), R"("input": "i")", R"("input": "i", "other_macs": 768)");
  Value manifest = parse_json(alone, "");
  manifest.set("unchecked", parse_json(R"([{"name": "cell", "op": "LSTM", "reason": "", "counted": true}])", ""));
  const Run run = run_model(workspace, edited_capture(shapes, workspace, to_json(manifest)));
  CHECK(run.status == exit_inconclusive);
  CHECK_THAT(run.output, ContainsSubstring("25.0% checked: 256 of 1,024"));
  CHECK(run.result.at("macs_total").integer() == 1024);
}

TEST_CASE("a model with no integer layer does not pass") {
  const Workspace workspace;
  Value manifest = manifest_of(shapes);
  manifest.set("runs", Value::list({Value::table({{"input", "i"}, {"layers", Value::list()}})}));
  manifest.set("unchecked",
               Value::list({Value::table({{"name", "c"}, {"op", "Conv"}, {"reason", "its input type is float"}})}));
  const fs::path capture = edited_capture(shapes, workspace, to_json(manifest));
  const Run run = run_model(workspace, capture);
  CHECK(run.status == exit_inconclusive);
  CHECK_THAT(run.output, ContainsSubstring("run in float; quantize it"));
  CHECK(workspace.run({"width", "--model", capture}).status == exit_bad_input);
}

TEST_CASE("bad models, options and runtimes each give one message") {
  const Workspace workspace;
  const std::string onnx = in_repository("examples/network/shapes.onnx");
  const auto script = [&](const std::string& name, const std::string& body) {
    return "BITEXACT_PYTHON=" + workspace.write_script(name, body).string();
  };
  const auto refused = [&](const Words& arguments, const std::string& text, const Words& environment = {}) {
    const Run run = workspace.run(followed_by({"model"}, arguments), environment);
    INFO(run.output);
    CHECK(run.status == exit_bad_input);
    CHECK_THAT(run.output, ContainsSubstring(text));
    CHECK(split(run.output, "\n").size() == 2);
  };
  refused({"absent.tflite"}, "absent.tflite: error: there is no such file");
  refused({workspace.write("notes.txt", "text")}, "not a model of a known format");
  refused({workspace.write("cut.npz", read_file(shapes).substr(0, 5000))}, "not a whole zip archive");
  refused({shapes, "--input", "x.npy"}, "already have their inputs");
  refused({onnx, "--kernels", "xnnpack"}, "only a .tflite model");
  refused({onnx, "--input", "absent.npy"}, "absent.npy: error: there is no such file");
  refused({onnx}, "runtime is missing", {"BITEXACT_PYTHON=./absent"});
  refused({onnx}, "the runtime crashed", {script("crashes", "kill -SEGV $$")});
  refused({onnx, "--end-to-end"}, "the runtime crashed", {script("crashes", "kill -SEGV $$")});
  refused({shapes, "--end-to-end"}, "lack the operators between them");
  refused({onnx, "--labels", "a.txt"}, "add --end-to-end");
  refused({onnx, "--keep", "top1"}, "add --sweep");
  refused({onnx, "--sweep", "--design", "a.toml"}, "--vary");
  refused({onnx}, "x.npy: error: bad\n  help: mend",
          {script("refuses", R"(printf 'x.npy: error: bad\n  help: mend\n'; exit 2)")});
}

TEST_CASE("a capture is kept among the results, also when it is run from there") {
  const Workspace workspace;
  const fs::path python = workspace.write_script("python", R"(for last; do :; done; cp "$CAPTURE" "$last")");
  const Run run = workspace.run({"model", in_repository("examples/network/shapes.onnx"), "--out", "out"},
                                {"BITEXACT_PYTHON=" + python.string(), "CAPTURE=" + shapes.string()});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run_model(workspace, "out/capture.npz").status == exit_pass);
  CHECK(read_file(workspace.path() / "out/capture.npz") == read_file(shapes));
}

}  // namespace
}  // namespace bitexact::test
