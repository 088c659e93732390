// Reads the captured-layers file that scripts/capture writes and docs/networks.md describes.
#pragma once

#include <algorithm>

#include "tb/network/layer.hpp"
#include "tb/network/npz.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

struct UncheckedOperator {
  std::string name, op;
  std::string reason;  // Only a MAC layer has one.

  [[nodiscard]] bool is_mac_layer() const { return !reason.empty(); }
};

// Where the layers came from.
struct Provenance {
  std::string model, runtime, runtime_version, kernels;
  std::vector<std::string> inputs;
  std::vector<UncheckedOperator> unchecked;

  [[nodiscard]] std::size_t unchecked_mac_layers() const {
    return std::ranges::count_if(unchecked, &UncheckedOperator::is_mac_layer);
  }
};

// Every fault in the file throws InputError.
class LayerFile {
 public:
  // `name` is what messages call the file.
  LayerFile(const fs::path& path, std::string name);

  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  // The same for every input.
  [[nodiscard]] std::size_t layer_count() const { return entries(0).size(); }
  // Unpacks one layer, with shapes that are consistent and values within the limits of layer.hpp.
  [[nodiscard]] Layer layer(std::size_t input, std::size_t index) const;

 private:
  [[nodiscard]] const std::vector<Value>& entries(std::size_t input) const;

  std::string name_;
  NpzReader archive_;
  Value manifest_;
  Provenance provenance_;
};

}  // namespace bitexact
