// How far a network that carries a design's errors forward ends up from its runtime.
#pragma once

#include "tb/network/runtime.hpp"
#include "tb/support/members.hpp"

namespace bitexact {

// A tensor with errors carried forward against the runtime's own, over any number of inputs.
struct Drift {
  std::uint64_t outputs = 0, changed = 0;
  double largest = 0;
  BITEXACT_MEMBERS(outputs, changed, largest)

  void add(const Tensor& carried, const Tensor& own);
  void add(const Drift& more);
  friend bool operator==(const Drift&, const Drift&) = default;
};

// The class that an item of a batch gets.
struct Answer {
  std::int64_t carried = 0, own = 0;
  BITEXACT_MEMBERS(carried, own)

  friend bool operator==(const Answer&, const Answer&) = default;
};

struct EndToEnd {
  Drift finals;
  std::vector<Drift> layers;
  // They come from the first final output that holds classes. Without one, they are the classes with the highest score,
  // the first of equals, in the first that is one vector for each item of the batch. A model with neither has none.
  std::vector<Answer> answers;
  std::string answered_by;   // That output's key, if the model has others.
  std::int64_t classes = 0;  // 0 unless there are scores.
  std::uint64_t top1_changed = 0;
  std::uint64_t labelled = 0, right = 0, right_in_runtime = 0;

  // Throws InputError unless there are no labels, or `count` of them that are classes of this model.
  void check_labels(std::span<const std::int64_t> labels, std::size_t count) const;
  // Once all inputs are added. Throws in the same way.
  void score(std::span<const std::int64_t> labels);

  void add(const Ending& ending);
  void add(const EndToEnd& more);
  friend bool operator==(const EndToEnd&, const EndToEnd&) = default;

  BITEXACT_MEMBERS(finals, layers, answers, answered_by, classes, top1_changed, labelled, right, right_in_runtime)
};

}  // namespace bitexact
