#include "tb/cli/network_source.hpp"

namespace bitexact {
namespace {

constexpr int most_samples = 1000;
constexpr int longest_axis = 1 << 24;
constexpr const char* capture_name = "capture.npz";

}  // namespace

void NetworkSource::declare(Options& options) {
  options.list("--input", "X.npy", inputs_,
               "An input of the model, several stacked, or a folder of them; may be repeated");
  options.integer("--samples", "N", samples_, 1, most_samples,
                  "How many random inputs to run without --input (default 1)");
  options.integer("--length", "N", length_, 1, longest_axis,
                  "The length of a random input's free axes, other than the batch (default 32)");
  options.value(
      "--kernels", "reference|optimized|xnnpack",
      [this](const Value& given) {
        kernels_ = lower_case(given.text());
        if (kernels_ != "reference" && kernels_ != "optimized" && kernels_ != "xnnpack") {
          given.refuse("the kernels are 'reference', 'optimized' or 'xnnpack'");
        }
      },
      "Which of LiteRT's kernels run a .tflite model (default: reference, as in TensorFlow Lite Micro)");
}

LayerFile NetworkSource::open(std::uint64_t seed, ResultsFolder* folder) const {
  const NetworkFormat format = format_of(path);
  if (format == NetworkFormat::captured) {
    if (has_capture_options()) {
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

std::optional<LayerFile> NetworkSource::open_if_given(std::uint64_t seed) const {
  if (!path.empty()) return open(seed);
  if (has_capture_options())
    throw InputError("--input, --samples, --length and --kernels are options of a model", "add --model FILE");
  return std::nullopt;
}

StartRuntime NetworkSource::runtime(std::uint64_t seed) const {
  if (format_of(path) == NetworkFormat::captured) {
    throw InputError({path}, "captured layers lack the operators between them, so they cannot run end to end",
                     "give the .tflite or .onnx model");
  }
  return [model = path, options = capture_options(seed)] { return start_runtime(model, options); };
}

CaptureOptions NetworkSource::capture_options(std::uint64_t seed) const {
  if (format_of(path) == NetworkFormat::onnx && !kernels_.empty()) {
    throw InputError({"--kernels " + kernels_}, "only a .tflite model has a choice of kernels", "leave it out");
  }
  if (!inputs_.empty() && samples_)
    throw InputError("--samples counts random inputs, and --input replaces them", "give only one");
  if (!inputs_.empty() && length_)
    throw InputError("--length shapes random inputs, and --input replaces them", "give only one");
  CaptureOptions options{.inputs = inputs_, .seed = seed};
  options.samples = samples_.value_or(options.samples);
  options.length = length_.value_or(options.length);
  if (!kernels_.empty()) options.kernels = kernels_;
  return options;
}

}  // namespace bitexact
