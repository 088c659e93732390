#include "tb/network/capture.hpp"

#include <cstdlib>
#include <fstream>

#include "tb/support/files.hpp"
#include "tb/support/python.hpp"

namespace bitexact {
namespace {

fs::path capture_script(const std::string& name) { return resource_folder() / "scripts" / "capture" / name; }

// The start of a command that runs a script with the runtime for this format at hand.
std::vector<std::string> runtime_python(const std::string& format) {
  const fs::path requirements = capture_script("requirements-" + format + ".txt");
  const std::string by_hand = "set BITEXACT_PYTHON to a Python that has the packages in " + requirements.string();
  if (const char* chosen = std::getenv("BITEXACT_PYTHON"); chosen != nullptr && *chosen != '\0') {
    if (find_program(chosen)) return {chosen, "-B"};
    throw InputError({"BITEXACT_PYTHON"},
                     fmt::format("the model's runtime is missing: there is no program '{}'", chosen),
                     "unset it to have the runtime installed, or " + by_hand);
  }
  const PythonEnvironment environment{
      .name = format, .requirements = requirements, .what = "the model's runtime", .by_hand = by_hand};
  return {environment.python(), "-E", "-B"};
}

}  // namespace

NetworkFormat format_of(const fs::path& model) {
  const std::string mend = "give a .tflite or .onnx model, or captured layers (.npz)";
  std::error_code error;
  if (!fs::is_regular_file(model, error)) {
    throw InputError({shown(model)}, fs::exists(model, error) ? "it is not a file" : "there is no such file", mend);
  }
  std::string start(8, '\0');
  std::ifstream(model, std::ios::binary).read(start.data(), std::ssize(start));
  const std::string suffix = lower_case(model.extension().string());
  if (start.starts_with("PK")) return NetworkFormat::captured;
  if (start.ends_with("TFL3") || suffix == ".tflite") return NetworkFormat::tflite;
  if (suffix == ".onnx") return NetworkFormat::onnx;
  if (suffix == ".npz") return NetworkFormat::captured;
  throw InputError({shown(model)}, "it is not a model of a known format", mend);
}

void capture_layers(const fs::path& model, const CaptureOptions& options, const fs::path& output) {
  Command command{capture_command(model, options)};
  command.words.push_back(output);
  run_script(command, runtime_crash(model));
}

std::vector<std::string> capture_command(const fs::path& model, const CaptureOptions& options) {
  const std::string format = format_of(model) == NetworkFormat::tflite ? "tflite" : "onnx";
  for (const std::string& input : options.inputs) {
    std::error_code error;
    if (!fs::is_regular_file(input, error) && !fs::is_directory(input, error))
      throw InputError({input}, "there is no such file", "--input takes a .npy file, or a folder of them");
  }
  std::vector<std::string> words = runtime_python(format);
  words.insert(words.end(), {capture_script("capture.py"), "--format=" + format, "--kernels=" + options.kernels,
                             fmt::format("--samples={}", options.samples), fmt::format("--seed={}", options.seed),
                             fmt::format("--length={}", options.length)});
  for (const std::string& input : options.inputs) words.push_back("--input=" + input);
  words.insert(words.end(), {"--", model});
  return words;
}

InputError runtime_crash(const fs::path& model) {
  return {
      {shown(model)}, "the runtime crashed on this model", "if it is truncated or damaged, copy or export it again"};
}

}  // namespace bitexact
