// Has scripts/capture run a model in its real runtime, which is installed on first use.
#pragma once

#include <string>
#include <vector>

#include "tb/support/error.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

enum class NetworkFormat { tflite, onnx, captured };

// By the file's first bytes, else by its suffix. Throws InputError if it is none of them.
[[nodiscard]] NetworkFormat format_of(const fs::path& model);

struct CaptureOptions {
  std::vector<std::string> inputs;  // Files and folders. Without any, `samples` random inputs are drawn from the seed.
  int samples = 1;
  int length = 32;  // Of a random input's free axes, but for the batch.
  std::uint64_t seed = 1;
  std::string kernels = "reference";
};

// Writes the captured layers of a .tflite or .onnx model to `output`, or throws InputError.
void capture_layers(const fs::path& model, const CaptureOptions& options, const fs::path& output);

// The command that does so when it is given an output, and otherwise serves a Runtime.
[[nodiscard]] std::vector<std::string> capture_command(const fs::path& model, const CaptureOptions& options);
// The error for a runtime that ended without a message.
[[nodiscard]] InputError runtime_crash(const fs::path& model);

}  // namespace bitexact
