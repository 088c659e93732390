#include "tb/cli/model_source.hpp"

namespace bitexact {
namespace {

constexpr int most_samples = 1000;
constexpr const char* capture_name = "capture.npz";

}  // namespace

void ModelSource::declare(Options& options) {
  options.list("--input", "X.npy", inputs, "An input of the model, or several stacked; may be repeated");
  options.integer("--samples", "N", samples, 1, most_samples,
                  "How many random inputs to run without --input (default 1)");
  options.value(
      "--kernels", "reference|optimized|xnnpack",
      [this](const Value& given) {
        kernels = lower_case(given.text());
        if (kernels != "reference" && kernels != "optimized" && kernels != "xnnpack") {
          given.refuse("the kernels are 'reference', 'optimized' or 'xnnpack'");
        }
      },
      "Which of LiteRT's kernels run a .tflite model (default: reference, as in TensorFlow Lite Micro)");
}

LayerFile ModelSource::open(std::uint64_t seed, ResultsFolder* folder) const {
  const ModelFormat format = format_of(path);
  if (format == ModelFormat::captured) {
    if (!inputs.empty() || samples || !kernels.empty()) {
      throw InputError({path}, "captured layers already have their inputs and kernels",
                       "leave out --input, --samples and --kernels, or give the .tflite or .onnx model");
    }
    std::error_code error;
    if (folder != nullptr && fs::equivalent(path, folder->path() / capture_name, error)) folder->keep(capture_name);
    return {path, path};
  }
  if (format == ModelFormat::onnx && !kernels.empty()) {
    throw InputError({"--kernels " + kernels}, "only a .tflite model has a choice of kernels", "leave it out");
  }
  if (!inputs.empty() && samples)
    throw InputError("--samples counts random inputs, and --input replaces them", "give only one");
  const ScratchFolder scratch;
  const fs::path captured = scratch.path() / capture_name;
  capture_layers(path, {inputs, samples.value_or(1), seed, kernels.empty() ? "reference" : kernels}, captured);
  if (folder != nullptr) folder->write(capture_name, read_file(captured, fs::file_size(captured)));
  return {captured, path};  // It stays open when the scratch folder goes.
}

}  // namespace bitexact
