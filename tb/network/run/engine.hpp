// Sets a design up for each layer of a network. Only the built-in engine changes from one to the next.
#pragma once

#include <map>
#include <set>

#include "tb/design/design.hpp"
#include "tb/network/fit.hpp"

namespace bitexact {

// The user's overrides, after the keys of the contract that follow from the engine's parameters among them.
[[nodiscard]] Overrides engine_overrides(Overrides given);

// As load_design(), where no path is the built-in engine.
[[nodiscard]] Design load_design_or_engine(const fs::path& path, const Overrides& overrides);

// What one or more layers ask of the built-in engine.
struct EngineNeeds {
  bool wide_data = false, wide_weights = false;  // 16 bits.
  bool wraps = false;                            // Some input can make the runtime's own accumulator wrap.
  Range sums, biases;
  std::int64_t terms = 0;
  std::set<Recipe> recipes;

  void add(const Lowering& lowering, const Range& possible_sums);
};

[[nodiscard]] Observed observed_in(const Design& design);

struct LayerSetup {
  const Design& design;
  Range possible_sums;  // For any input.
};

class LayerSetups {
 public:
  // The built-in engine gets the widths that a layer's types need, and a contract that takes its sums and its recipe.
  // The overrides of `given` win.
  LayerSetups(Design given, bool built_in) : given_(std::move(given)), built_in_(built_in) {}

  // `index` is the layer's place in its network. The design lasts as long as this does.
  [[nodiscard]] LayerSetup of(const Lowering& lowering, std::size_t index);
  [[nodiscard]] const Design& design_for(const EngineNeeds& needs);

 private:
  using Words = std::vector<std::string>;

  const Design given_;
  const bool built_in_;
  std::map<std::size_t, Range> possible_sums_;         // Of the layers with constant weights.
  std::map<Words, Design> by_parameters_;              // Ours, which the user's follow.
  std::map<std::pair<Words, Words>, Design> engines_;  // By those, and by our keys of the contract.
};

}  // namespace bitexact
