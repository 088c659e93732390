// Where a network's layers came from, and what of the model is not among them.
#pragma once

#include <algorithm>

#include "tb/support/value.hpp"

namespace bitexact {

struct UncheckedOperator {
  std::string name, op;
  std::string reason;    // Only one that may hold MACs has one.
  bool counted = false;  // Its MACs are among Provenance::other_macs.

  [[nodiscard]] bool is_mac_layer() const { return !reason.empty(); }
};

struct Provenance {
  // Reads the manifest of a capture, but for the figures of its runs. Throws InputError.
  [[nodiscard]] static Provenance from_manifest(const Value& manifest);
  void add_run(const Value& run);

  std::string model, runtime, runtime_version, kernels;
  std::string options;                   // Those of the runtime that are not at their default.
  std::optional<std::string> free_axes;  // The largest input's shapes, if the model leaves them open. None if unknown.
  std::vector<std::string> free_sums;    // The layers whose length can follow the input's values.
  std::vector<std::string> inputs;
  std::vector<UncheckedOperator> unchecked;

  // Over all inputs.
  std::uint64_t other_macs = 0;
  std::uint64_t default_outputs = 0, default_changed = 0;  // Final outputs against the runtime's default set-up.

  [[nodiscard]] std::size_t unchecked_mac_layers() const {
    return std::ranges::count_if(unchecked, &UncheckedOperator::is_mac_layer);
  }
  // Those of them whose MACs are not known.
  [[nodiscard]] std::size_t uncounted_mac_layers() const;
  // None of the inputs is wholly the user's own.
  [[nodiscard]] bool inputs_are_random() const;
};

// A model's names may hold anything, and they go to the terminal.
[[nodiscard]] std::string printable_name(const Value& name);

}  // namespace bitexact
