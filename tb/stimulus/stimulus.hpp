// The cases that a contract calls for: directed ones at its formula's corners, and random ones.
#pragma once

#include "tb/stimulus/aims.hpp"
#include "tb/stimulus/goals.hpp"
#include "tb/stimulus/random_cases.hpp"

namespace bitexact {

class Stimulus {
 public:
  // For a design that shows these lines. The last one that was made is kept, since the mutants of a design all ask for
  // the same, and with it what its goals have come to.
  [[nodiscard]] static std::shared_ptr<Stimulus> of(const Contract& contract, const std::vector<Result>& observed,
                                                    std::uint64_t seed);
  Stimulus(const Contract& contract, const std::vector<Result>& observed, std::uint64_t seed);

  const Corners corners;
  Goals goals;

  // In the order in which they are run: the extremes first.
  [[nodiscard]] const std::vector<Aim>& aims() const { return aims_; }
  // Adds each aim's cases to the batch, and gives the goals that those hit. Configuration lasts for a few aims, or
  // for all if `one_configuration`.
  std::vector<std::size_t> solve(std::span<const Aim> aims, bool one_configuration, Random& random, Batch& batch) const;
  // Replaces the batch's cases.
  void draw(Batch& batch, const Draw& draw, Random& random) const { draw_random_cases(batch, draw, windows_, random); }

 private:
  Case alone(const Aim& aim, const Case* configured, Random& random, Batch& batch) const;

  std::vector<Aim> aims_;
  std::vector<Windows> windows_;
};

}  // namespace bitexact
