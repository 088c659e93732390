// Fuzzes captured layers. A layer that is accepted must lower, and give sums within its own bounds.
// A zip's checksums would stop nearly every mutation, so an input is packed here: a manifest, then "@@NAME=" and a .npy
// file for each array. An input that starts as a zip does is read as it is.
#include "tb/fuzz/fuzz.hpp"
#include "tb/network/layer_file.hpp"
#include "tb/network/reference.hpp"
#include "tb/network/widths.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::string_view array_mark = "@@";
constexpr std::uint64_t most_macs = 20000;

std::map<std::string, Tensor> arrays_in(std::string_view text) {
  const std::string_view manifest = text.substr(0, text.find(array_mark));
  std::map<std::string, Tensor> arrays{{"manifest", Tensor({.bits = 8, .is_signed = false}, {std::ssize(manifest)})}};
  for (std::int64_t index = 0; index < std::ssize(manifest); ++index) arrays["manifest"].set(index, manifest[index]);
  for (text.remove_prefix(manifest.size()); !text.empty();) {
    text.remove_prefix(array_mark.size());
    const std::string_view part = text.substr(0, text.find(array_mark));
    text.remove_prefix(part.size());
    const std::size_t equals = part.find('=');
    try {
      const Tensor tensor = Tensor::from_npy(std::string(part.substr(equals + 1)));
      insist(Tensor::from_npy(tensor.to_npy()) == tensor, "an array survives being saved");
      arrays[std::string(part.substr(0, equals))] = tensor;
    } catch (const std::invalid_argument& error) {
      insist(*error.what() != '\0', "a refusal gives its cause");
    }
  }
  return arrays;
}

}  // namespace

void read_fuzzed(std::string_view text) {
  static const ScratchFolder folder;
  const fs::path path = folder.path() / "capture.npz";
  if (text.starts_with("PK")) {
    write_file(path, text);
  } else {
    write_npz(path, arrays_in(text));
  }
  const LayerFile file(path, "capture.npz");
  for (std::size_t input = 0; input < file.provenance().inputs.size(); ++input) {
    for (std::size_t index = 0; index < file.layer_count(); ++index) {
      const Layer layer = file.layer(input, index);
      const Lowering lowering(layer);
      if (lowering.macs() > most_macs) continue;
      insist(possible_sums(lowering).contains(LayerReference(lowering).sum_range), "sums are within their bounds");
    }
  }
}

}  // namespace bitexact
