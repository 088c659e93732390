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

// With `contract_is_open`, it tries longer, and looks past a contract that is somewhat wrong.
[[nodiscard]] LayoutFit fit_layout(const Design& design, const ModelInterface& model, std::uint64_t seed,
                                   bool contract_is_open);

}  // namespace bitexact
