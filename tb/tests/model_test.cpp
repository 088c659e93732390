// `bitexact model` and `bitexact width --model`, on captured layers. No test here needs a runtime.
#include "tb/network/layer_file.hpp"
#include "tb/network/reference.hpp"
#include "tb/tests/support.hpp"

namespace bitexact::test {
namespace {

const fs::path shapes = in_repository("examples/network/shapes.npz");

fs::path layer_forms(const std::string& name) { return in_repository("tb/network/testdata/" + name + ".npz"); }

Run run_model(const Workspace& workspace, const fs::path& file, const Words& arguments = {}) {
  Words words{"model", file, "--no-wave"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return workspace.run_for_result(words);
}

Value manifest_of(const fs::path& capture) { return parse_json(NpzReader(capture).read("manifest").bytes(), ""); }

// A copy of the example's capture with the given manifest, and with `change` applied to each array.
fs::path edited_shapes(const Workspace& workspace, const std::string& manifest,
                       const std::function<void(const std::string& name, Tensor&)>& change = {}) {
  const NpzReader original(shapes);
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

  Words wrapping = narrow;
  wrapping.insert(wrapping.end(), {"--set", "acc_overflow=wrap"});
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

TEST_CASE("a runtime that departs from its recipe is reported, and the RTL is not blamed") {
  const Workspace workspace;
  const Value manifest = manifest_of(shapes);
  const std::string output = manifest.at("runs").items()[0].at("layers").items()[1].at("y").text();
  const auto run_with = [&](const std::string& text, int steps) {
    return run_model(workspace, edited_shapes(workspace, text, [&](const std::string& name, Tensor& array) {
                       if (name == output) array.set(0, array[0] + steps);
                     }));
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
  CHECK_THAT(block.output, ContainsSubstring("the design cannot express"));

  const Run array = run_model(workspace, shapes, {"--design", in_repository("examples/systolic_ws/design.toml")});
  INFO(array.output);
  CHECK(array.status == exit_pass);
  const Layer layer = LayerFile(shapes, "").layer(0, 1);
  const NpzReader outputs(workspace.path() / "out/outputs.npz");
  CHECK_FALSE(outputs.has(layer.key));
  CHECK(outputs.read(layer.key + ".raw")[100] == LayerReference(Lowering(layer)).sums[100]);
}

TEST_CASE("a user's faulty design fails in the first layer, and a broken protocol ends the run there") {
  const Workspace workspace;
  const auto with_fault = [&](const std::string& fault) {
    return run_model(workspace, shapes,
                     {"--design", in_repository("tb/tests/designs/stream.toml"), "--tie", "fault=" + fault});
  };
  const Run never_valid = with_fault("1");
  CHECK(never_valid.failure("kind") == "hang");
  CHECK(never_valid.failure("layer") == "stem");
  CHECK(never_valid.result.at("layers").items().size() == 1);
  CHECK(never_valid.count("runtime", "compared") == 0);

  const Run stuck_at_zero = with_fault("3");
  CHECK(stuck_at_zero.status == exit_wrong_design);
  CHECK(stuck_at_zero.failure("stage") == "raw");
  CHECK(stuck_at_zero.failure("position") == "[0, 0, 0, 0]");
  CHECK(stuck_at_zero.count("runtime", "mismatches") > 0);
}

TEST_CASE("a model with a MAC layer that cannot be checked passes only if the user allows it") {
  const Workspace workspace;
  Value manifest = manifest_of(shapes);
  manifest.set("unchecked",
               Value::list({Value::table({{"name", "c"}, {"op", "Conv"}, {"reason", "its bias type is float"}})}));
  const fs::path capture = edited_shapes(workspace, to_json(manifest));
  const Run run = run_model(workspace, capture);
  CHECK(run.status == exit_inconclusive);
  CHECK_THAT(run.output, ContainsSubstring("INCONCLUSIVE: 1 of 6 MAC layers cannot be checked"));
  CHECK_THAT(read_file(workspace.path() / "out/junit.xml"), ContainsSubstring("<error"));

  const Run allowed = run_model(workspace, capture, {"--allow-unchecked"});
  CHECK(allowed.status == exit_pass);
  CHECK_THAT(allowed.output, ContainsSubstring("PASS, but 1 of 6 MAC layers cannot be checked"));
  CHECK(run_model(workspace, capture, {"--allow-unchecked", "--set", "rounding=floor"}).status == exit_wrong_design);

  const Run width = workspace.run({"width", "--model", capture});
  CHECK_THAT(width.output, ContainsSubstring("c: its bias type is float\n21 bits hold every sum of the other layers"));
}

TEST_CASE("a model with no integer layer does not pass") {
  const Workspace workspace;
  Value manifest = manifest_of(shapes);
  manifest.set("runs", Value::list({Value::table({{"input", "i"}, {"layers", Value::list()}})}));
  manifest.set("unchecked",
               Value::list({Value::table({{"name", "c"}, {"op", "Conv"}, {"reason", "its input type is float"}})}));
  const fs::path capture = edited_shapes(workspace, to_json(manifest));
  const Run run = run_model(workspace, capture);
  CHECK(run.status == exit_inconclusive);
  CHECK_THAT(run.output, ContainsSubstring("run in float; quantize it"));
  CHECK(workspace.run({"width", "--model", capture}).status == exit_bad_input);
}

TEST_CASE("bad models, options and runtimes each give one message") {
  const Workspace workspace;
  const std::string onnx = in_repository("examples/network/shapes.onnx");
  const auto script = [&](const std::string& name, const std::string& body) {
    const fs::path path = workspace.write(name, "#!/bin/sh\n" + body + "\n");
    fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
    return "BITEXACT_PYTHON=" + path.string();
  };
  const auto refused = [&](Words arguments, const std::string& text, const Words& environment = {}) {
    arguments.insert(arguments.begin(), "model");
    const Run run = workspace.run(arguments, environment);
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
  refused({onnx}, "x.npy: error: bad\n  help: mend",
          {script("refuses", R"(printf 'x.npy: error: bad\n  help: mend\n'; exit 2)")});
}

TEST_CASE("a capture is kept among the results, also when it is run from there") {
  const Workspace workspace;
  const fs::path python = workspace.write("python", "#!/bin/sh\nfor last; do :; done\ncp \"$CAPTURE\" \"$last\"\n");
  fs::permissions(python, fs::perms::owner_exec, fs::perm_options::add);
  const Run run = workspace.run({"model", in_repository("examples/network/shapes.onnx"), "--out", "out"},
                                {"BITEXACT_PYTHON=" + python.string(), "CAPTURE=" + shapes.string()});
  INFO(run.output);
  REQUIRE(run.status == exit_pass);
  CHECK(run_model(workspace, "out/capture.npz").status == exit_pass);
  CHECK(read_file(workspace.path() / "out/capture.npz") == read_file(shapes));
}

}  // namespace
}  // namespace bitexact::test
