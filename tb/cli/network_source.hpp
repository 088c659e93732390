// The options that say how a model's layers are captured, shared by `model`, `width` and `export`.
#pragma once

#include "tb/cli/commands.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/network/runtime.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

class NetworkSource {
 public:
  // --input, --samples, --length and --kernels.
  void declare(Options& options);
  // Reads captured layers, or captures them and leaves capture.npz in the folder, if there is one.
  [[nodiscard]] LayerFile open(std::uint64_t seed, ResultsFolder* folder = nullptr) const;
  // For a command whose --model is optional. Without it, the other options are refused.
  [[nodiscard]] std::optional<LayerFile> open_if_given(std::uint64_t seed) const;
  // For a run end to end.
  [[nodiscard]] StartRuntime runtime(std::uint64_t seed) const;

  std::string path;

 private:
  [[nodiscard]] bool has_capture_options() const {
    return !inputs_.empty() || samples_ || length_ || !kernels_.empty();
  }
  [[nodiscard]] CaptureOptions capture_options(std::uint64_t seed) const;

  std::vector<std::string> inputs_;
  std::optional<int> samples_, length_;
  std::string kernels_;
};

}  // namespace bitexact
