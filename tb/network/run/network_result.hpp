// What running a network through a design came to.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/network/run/drift.hpp"
#include "tb/network/run/layer_result.hpp"
#include "tb/run/runner.hpp"

namespace bitexact {

// Where the RTL first broke its contract or, if it never did, where it first parted from the runtime.
struct FirstWrong {
  std::string layer, position;
  std::string text;         // A sentence or two.
  bool overflowed = false;  // Of a design that meets its contract: its sum is at fault, not its conversion.
};

struct NetworkResult {
  Provenance provenance;
  std::vector<LayerResult> layers;  // Fewer than the model has if the design broke its protocol.
  std::map<std::string, Tensor> outputs;
  RunRecord record;              // The totals.
  std::optional<Design> design;  // As set up for the layer that failed, or else the first.
  std::optional<FirstWrong> first_wrong;
  std::optional<Failure> failure;

  std::optional<EndToEnd> end_to_end;
  std::map<std::string, fs::path> final_outputs;  // Further outputs, as .npy files.

  [[nodiscard]] LayerResult total() const {
    LayerResult sum;
    for (const LayerResult& layer : layers) sum.add(layer);
    return sum;
  }
};

// What a tensor of one input is called in outputs.npz.
[[nodiscard]] inline std::string output_key(const std::string& key, std::size_t input) {
  return input == 0 ? key : fmt::format("{}#{}", key, input + 1);
}

}  // namespace bitexact
