// Runs one layer at a time through a design, and compares three parties: RTL, golden reference and runtime.
#pragma once

#include "tb/network/run/engine.hpp"
#include "tb/network/run/network_result.hpp"

namespace bitexact {

// How a design is simulated.
struct Simulation {
  Build build = Build::fast;
  bool synthesized = false;  // The text that synthesis reads, where that has other logic.

  friend auto operator<=>(const Simulation&, const Simulation&) = default;
};

class LayerChecker {
 public:
  // The setups must outlive it.
  LayerChecker(LayerSetups& setups, RunOptions options, Simulation simulation)
      : options(std::move(options)), setups_(setups), simulation_(simulation) {}

  // Adds the layer to result.layers[index], and gives its layer_output(). Gives nothing if the design broke its
  // protocol, after which nothing that it gives can be placed.
  std::optional<Tensor> check(const Layer& layer, std::size_t input, std::size_t index, NetworkResult& result);

  RunOptions options;
  std::function<void(double share)> progress = [](double) {};  // Within a layer.
  double build_seconds = 0;

 private:
  struct Built {
    Design design;
    ModelLibrary library;
  };

  const Built& built(const Design& design);

  LayerSetups& setups_;
  const Simulation simulation_;
  std::map<const Design*, Built> built_;
  std::map<std::vector<std::string>, ModelLibrary> libraries_;  // By parameters.
};

}  // namespace bitexact
