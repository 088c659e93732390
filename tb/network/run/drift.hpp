// How far a network that carries a design's errors forward ends up from its runtime.
#pragma once

#include "tb/network/runtime.hpp"

namespace bitexact {

// A tensor with errors carried forward against the runtime's own, over any number of inputs.
struct Drift {
  std::uint64_t outputs = 0, changed = 0;
  double largest = 0;

  void add(const Tensor& carried, const Tensor& own);
  void add(const Drift& more);
  friend bool operator==(const Drift&, const Drift&) = default;
};

struct EndToEnd {
  Drift finals;
  std::vector<Drift> layers;
  // An answer is the class with the highest score, the first of equals. The scores are the first final output that is
  // one vector for each item of the batch; a model without one has no answers.
  std::uint64_t answers = 0, top1_changed = 0;
  std::uint64_t labelled = 0, right = 0, right_in_runtime = 0;

  // `labels` are those of all `inputs`, or none. Throws InputError if they do not fit the answers.
  void add(const Ending& ending, std::span<const std::int64_t> labels, std::size_t input, std::size_t inputs);
  void add(const EndToEnd& more);
  friend bool operator==(const EndToEnd&, const EndToEnd&) = default;

  // For the way from a worker to its parent.
  [[nodiscard]] Value to_value() const;
  [[nodiscard]] static EndToEnd from_value(const Value& value);
};

}  // namespace bitexact
