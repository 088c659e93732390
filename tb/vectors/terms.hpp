// Builds the terms of one lane so that they add up to a given sum.
#pragma once

#include <vector>

#include "golden/format.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// Operands with their zero points taken off.
struct TermFactors {
  Int128 x = 0, w = 0;

  [[nodiscard]] Int128 product() const { return x * w; }
};

class TermBuilder {
 public:
  // The ranges of the centred operands.
  TermBuilder(const Range& x, const Range& w, Random& random);

  // `count` terms whose sum is in `wanted` or, if that fails, near it.
  [[nodiscard]] std::vector<TermFactors> adding_to(const Range& wanted, int count);

 private:
  struct Bounds {
    Int128 min, max;

    [[nodiscard]] Int128 nearest(Int128 value) const { return std::clamp(value, min, max); }
  };

  // A product of 0 if there is one, with the other operand random.
  [[nodiscard]] TermFactors zero();
  [[nodiscard]] TermFactors towards(Int128 rest, bool is_last);

  Bounds x_, w_;
  TermFactors least_, greatest_;
  Random& random_;
};

[[nodiscard]] Int128 sum_of(const std::vector<TermFactors>& terms);

}  // namespace bitexact
