#include "tb/cli/model_source.hpp"

namespace bitexact {
namespace {

constexpr int most_samples = 1000, longest_axis = 1 << 24;
constexpr const char* capture_name = "capture.npz";

}  // namespace

void ModelSource::declare(Options& options) {
  options.list("--input", "X.npy", inputs,
               "An input of the model, several stacked, or a folder of them; may be repeated");
  options.integer("--samples", "N", samples, 1, most_samples,
                  "How many random inputs to run without --input (default 1)");
  options.integer("--length", "N", length, 1, longest_axis,
                  "The length of a random input's free axes, other than the batch (default 32)");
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
    if (!inputs.empty() || samples || length || !kernels.empty()) {
      throw InputError({path}, "captured layers already have their inputs and kernels",
                       "leave out --input, --samples, --length and --kernels, or give the .tflite or .onnx model");
    }
    std::error_code error;
    if (folder != nullptr && fs::equivalent(path, folder->path() / capture_name, error)) folder->keep(capture_name);
    return {path, path};
  }
  const ScratchFolder scratch;
  const fs::path captured = scratch.path() / capture_name;
  capture_layers(path, capture_options(seed), captured);
  if (folder != nullptr) {
    fs::copy_file(captured, folder->claim(capture_name), fs::copy_options::overwrite_existing);
    folder->claim(capture_name);
  }
  return {captured, path};  // It stays open when the scratch folder goes.
}

std::optional<LayerFile> ModelSource::open_if_given(std::uint64_t seed) const {
  if (!path.empty()) return open(seed);
  if (!inputs.empty() || samples || length || !kernels.empty())
    throw InputError("--input, --samples, --length and --kernels are options of a model", "add --model FILE");
  return std::nullopt;
}

StartRuntime ModelSource::runtime(std::uint64_t seed) const {
  if (format_of(path) == ModelFormat::captured) {
    throw InputError({path}, "captured layers lack the operators between them, so they cannot run end to end",
                     "give the .tflite or .onnx model");
  }
  return [model = path, options = capture_options(seed)] { return start_runtime(model, options); };
}

CaptureOptions ModelSource::capture_options(std::uint64_t seed) const {
  if (format_of(path) == ModelFormat::onnx && !kernels.empty()) {
    throw InputError({"--kernels " + kernels}, "only a .tflite model has a choice of kernels", "leave it out");
  }
  if (!inputs.empty() && samples)
    throw InputError("--samples counts random inputs, and --input replaces them", "give only one");
  if (!inputs.empty() && length)
    throw InputError("--length shapes random inputs, and --input replaces them", "give only one");
  CaptureOptions options{.inputs = inputs, .seed = seed};
  options.samples = samples.value_or(options.samples);
  options.length = length.value_or(options.length);
  if (!kernels.empty()) options.kernels = kernels;
  return options;
}

}  // namespace bitexact
