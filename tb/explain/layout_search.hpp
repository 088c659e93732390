// Searches for the layout under which a design's results are most like the expected ones. It drives the model in this
// process.
#pragma once

#include "tb/dut/model.hpp"
#include "tb/explain/layout.hpp"

namespace bitexact {

struct LayoutFit {
  std::optional<Layout> better;  // Than the design file's, and clearly so.
  bool is_exact = false;         // A few random cases pass, under that or else under the design file's.
  bool breaks_protocol = false;  // Under the design file's.
  // One lane of an output with a valid is right, as if the others were skewed. Only another model can show those.
  std::optional<Layout> skewed;
};

struct LayoutOptions {
  std::uint64_t seed = 1;
  bool contract_is_open = false;  // It tries longer, and looks past a contract that is somewhat wrong.
  bool is_second_guess = false;   // The pacing is a guess too, so it gives up sooner.
};

// The work is limited by counts of values and of cycles, not by time, so it repeats exactly.
[[nodiscard]] LayoutFit fit_layout(const Design& design, const ModelInterface& model, const LayoutOptions& options);

}  // namespace bitexact
