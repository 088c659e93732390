#include "tb/network/capture.hpp"

#include <cstdlib>
#include <fstream>

#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

fs::path capture_script(const std::string& name) { return resource_folder() / "scripts" / "capture" / name; }

// The scripts end with exit code 2 and "PLACE: error: CAUSE\n  help: MEND". Anything else is a crash.
void run_script(const Command& command, const InputError& on_crash) {
  const Finished finished = run_command(command);
  if (finished.status == 0) return;
  constexpr std::string_view error_mark = ": error: ", help_mark = "\n  help: ";
  const std::string_view text = trim(finished.output);
  const std::size_t error = text.find(error_mark), help = text.rfind(help_mark);
  if (finished.status == exit_bad_input && help != std::string_view::npos && error < help) {
    const std::size_t cause = error + error_mark.size();
    const std::string place(text.substr(0, error).substr(text.rfind('\n', error) + 1));
    throw InputError({place == "bitexact" ? "" : place}, std::string(text.substr(cause, help - cause)),
                     std::string(text.substr(help + help_mark.size())));
  }
  const std::string_view last_line = text.substr(text.rfind('\n') + 1);
  throw InputError(
      on_crash.place(),
      fmt::format("{} (status {}){}{}", on_crash.what(), finished.status, text.empty() ? "" : ": ", last_line),
      on_crash.mend());
}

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
  const fs::path home = cache_folder() / "python" / (format + "-" + digest_of_file(requirements).substr(0, 12));
  const fs::path python = home / "bin" / "python", ready = home / "ready";
  make_folder(home.parent_path());
  const FileLock lock(home.string() + ".lock");
  if (!fs::exists(ready) || !fs::exists(python)) {
    const std::string mend = "install Python 3.10 to 3.14 (Debian: apt install python3-venv), or " + by_hand;
    if (!find_program("python3")) throw InputError("the model's runtime is missing, and so is python3", mend);
    fmt::print(stderr, "First use: installing the .{} runtime from PyPI into {}\n", format, shown(home));
    run_script({{"python3", "-E", "-B", capture_script("environment.py"), requirements, home}},
               InputError("the model's runtime is missing, and python3 failed to install it", mend));
    write_file(ready, "");
  }
  return {python, "-E", "-B"};
}

}  // namespace

ModelFormat format_of(const fs::path& model) {
  const std::string mend = "give a .tflite or .onnx model, or captured layers (.npz)";
  std::error_code error;
  if (!fs::is_regular_file(model, error)) {
    throw InputError({shown(model)}, fs::exists(model, error) ? "it is not a file" : "there is no such file", mend);
  }
  std::string start(8, '\0');
  std::ifstream(model, std::ios::binary).read(start.data(), std::ssize(start));
  const std::string suffix = lower_case(model.extension().string());
  if (start.starts_with("PK")) return ModelFormat::captured;
  if (start.ends_with("TFL3") || suffix == ".tflite") return ModelFormat::tflite;
  if (suffix == ".onnx") return ModelFormat::onnx;
  if (suffix == ".npz") return ModelFormat::captured;
  throw InputError({shown(model)}, "it is not a model of a known format", mend);
}

void capture_layers(const fs::path& model, const CaptureOptions& options, const fs::path& output) {
  const std::string format = format_of(model) == ModelFormat::tflite ? "tflite" : "onnx";
  for (const std::string& input : options.inputs) {
    std::error_code error;
    if (!fs::is_regular_file(input, error))
      throw InputError({input}, "there is no such file", "--input takes a .npy file");
  }
  Command command{runtime_python(format)};
  command.words.insert(command.words.end(),
                       {capture_script("capture.py"), "--format=" + format, "--kernels=" + options.kernels,
                        fmt::format("--samples={}", options.samples), fmt::format("--seed={}", options.seed)});
  for (const std::string& input : options.inputs) command.words.push_back("--input=" + input);
  command.words.insert(command.words.end(), {"--", model, output});
  run_script(command, InputError({shown(model)}, "the runtime crashed on this model",
                                 "if it is truncated or damaged, copy or export it again"));
}

}  // namespace bitexact
