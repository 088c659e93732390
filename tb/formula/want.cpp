#include "tb/formula/want.hpp"

#include "tb/formula/residue.hpp"

namespace bitexact {

Want Want::plus(const Wide& offset) const {
  return {.range = {range.min + offset, range.max + offset},
          .modulus = modulus,
          .residue = residue + offset,
          .slack = slack,
          .below = below};
}

Want Want::negated() const {
  return {.range = {-range.max, -range.min}, .modulus = modulus, .residue = -residue, .slack = slack, .below = !below};
}

Want Want::within(const Range& bounds) const {
  Want narrower = *this;
  narrower.range = intersection(range, bounds);
  return narrower.range.empty() ? Want{.range = bounds} : narrower;
}

Range confined(const Range& range, const Range& bounds) {
  return {bounds.nearest(range.min), bounds.nearest(range.max)};
}

// The span's values are numbered from its least. A random one is the start, and the search for a residue goes on from
// there, so that equally good values are all found in time.
Wide pick(const Want& want, const Span& span, Random& random) {
  if (span.constant()) return span.value();
  const Range range = confined(want.range, span.range);
  const Wide& base = span.range.min;
  if (span.step == 1 && !want.has_residue()) return any_of(range, random);
  const Range numbers{ceil_div(range.min - base, span.step), floor_div(range.max - base, span.step)};
  if (numbers.empty()) return base + span.step * (random.one_in(2) ? numbers.min : numbers.max);
  const Wide start = numbers.nearest(floor_div(any_of(range, random) - base, span.step));
  Wide value = base + span.step * start;
  if (want.contains(value) || !want.has_residue()) return value;
  const Wide sign = want.below ? -1 : 1, factor = sign * span.step, target = sign * (want.residue - base);
  const Wide inside = want.slack == 0 ? Wide{} : any_of({0, want.slack}, random);
  const Closest later = closest_above(factor, target + inside, want.modulus, {start, numbers.max});
  if (later.excess + inside <= want.slack) return base + span.step * later.at;
  return base + span.step * closest_above(factor, target, want.modulus, numbers).at;
}

Wide corner_of(const Range& range, Random& random) {
  if (range.constant()) return range.min;
  switch (random.below(8)) {
    case 0:
    case 1: return range.min;
    case 2:
    case 3: return range.max;
    case 4: return random.one_in(2) ? range.min + 1 : range.max - 1;
    case 5:
    case 6: return range.nearest(random.between(-1, 1));
    default: {
      const Wide power = power_of_two(static_cast<int>(random.below(bit_length(range.largest_magnitude()))));
      const int offset = random.between(-1, 1);
      return range.nearest((random.one_in(2) ? power : -power) + offset);
    }
  }
}

Wide of_any_size(const Range& range, Random& random) {
  const Wide reach = power_of_two(random.between(bit_length(range.nearest(0)), bit_length(range.largest_magnitude())));
  return random.between(std::max(range.min, -reach), std::min(range.max, reach));
}

Wide any_of(const Range& range, Random& random) {
  if (range.constant()) return range.min;
  const std::uint64_t style = random.below(8);
  if (style < 2) return corner_of(range, random);
  return style < 4 ? of_any_size(range, random) : random.between(range.min, range.max);
}

}  // namespace bitexact
