// The values that the solver wants a node to take, and how it picks one.
#pragma once

#include "tb/formula/span.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// A value in `range` that lies at most `slack` above `residue`, modulo `modulus`. If there is none, the nearest is
// best.
struct Want {
  Range range;
  Wide modulus = 1, residue{}, slack{};
  bool below = false;  // The slack is below the residue instead.

  [[nodiscard]] static Want exactly(const Wide& value) { return {.range = only(value)}; }

  [[nodiscard]] bool has_residue() const { return modulus > 1; }
  [[nodiscard]] Wide excess(const Wide& value) const {
    return floor_mod(below ? residue - value : value - residue, modulus);
  }
  [[nodiscard]] bool contains(const Wide& value) const {
    return range.contains(value) && (!has_residue() || excess(value) <= slack);
  }
  [[nodiscard]] Want plus(const Wide& offset) const;
  [[nodiscard]] Want negated() const;
  // Its part within `bounds`; if it has none, all of `bounds`.
  [[nodiscard]] Want within(const Range& bounds) const;
};

// A value of the span that is wanted or, if there is none, near to one.
[[nodiscard]] Wide pick(const Want& want, const Span& span, Random& random);
// The part of `range` within `bounds` or, if it has none, the nearest end of `bounds`.
[[nodiscard]] Range confined(const Range& range, const Range& bounds);

// An end of the range, a neighbour of one, or a value next to 0 or to a power of two.
[[nodiscard]] Wide corner_of(const Range& range, Random& random);
// A value of the range whose bit length, not its size, is uniform.
[[nodiscard]] Wide of_any_size(const Range& range, Random& random);
// Either of those, or a uniform one.
[[nodiscard]] Wide any_of(const Range& range, Random& random);

}  // namespace bitexact
