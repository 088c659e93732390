// The options that say how a model's layers are captured, shared by `model` and `width --model`.
#pragma once

#include "tb/cli/commands.hpp"
#include "tb/network/capture.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

struct ModelSource {
  // --input, --samples and --kernels.
  void declare(Options& options);
  // Reads captured layers, or captures them and leaves capture.npz in the folder, if there is one.
  [[nodiscard]] LayerFile open(std::uint64_t seed, ResultsFolder* folder = nullptr) const;

  std::string path, kernels;
  std::vector<std::string> inputs;
  std::optional<int> samples;
};

}  // namespace bitexact
