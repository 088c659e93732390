// Reads the captured-layers file that scripts/capture writes and docs/formats.md describes.
#pragma once

#include <functional>

#include "tb/network/layer.hpp"
#include "tb/network/npz.hpp"
#include "tb/network/provenance.hpp"

namespace bitexact {

using ArrayNamed = std::function<Tensor(const std::string& name)>;

// One layer from its entry in a manifest, with shapes that are consistent and values within the limits of layer.hpp.
// Throws InputError, which names `file` and the layer's `index`.
[[nodiscard]] Layer read_layer(const Value& entry, const ArrayNamed& arrays, const std::string& file,
                               std::size_t index);

// Every fault in the file throws InputError.
class LayerFile {
 public:
  // `name` is what messages call the file.
  LayerFile(const fs::path& path, std::string name);

  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  // The same for every input.
  [[nodiscard]] std::size_t layer_count() const { return entries(0).size(); }
  // Unpacks one layer.
  [[nodiscard]] Layer layer(std::size_t input, std::size_t index) const;

 private:
  [[nodiscard]] const std::vector<Value>& entries(std::size_t input) const;

  std::string name_;
  NpzReader archive_;
  Value manifest_;
  Provenance provenance_;
};

}  // namespace bitexact
