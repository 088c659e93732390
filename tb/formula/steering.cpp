#include "tb/formula/steering.hpp"

namespace bitexact {

Steer steer_into(Range range) {
  return [range = std::move(range)](Site& site, const Want& want) { site.reach(want.within(range)); };
}

Steer steer_operand_into(std::size_t operand, Range range) {
  return [operand, wanted = Want{.range = std::move(range)}](Site& site, const Want&) { site.insist(operand, wanted); };
}

// The first operand is asked for any value from which the second can still make up the rest. It has to supply the
// residue where the second cannot: if the second is a constant, moves in steps, or spans less than the modulus.
void steer_sum_of_two(Site& site, const Want& want, bool subtracts) {
  const std::size_t first = site.first_of_two(), second = 1 - first;
  const auto signed_want = [&](std::size_t operand, const Want& part) {
    return subtracts && operand == 1 ? part.negated() : part;
  };
  const Span rest = subtracts && second == 1 ? Span::of(0) - site[1] : site[second];
  Want part{.range = want.range - rest.range};
  if (rest.constant()) {
    part = want.plus(-rest.value());
  } else if (want.range.constant() && rest.step > 1) {
    part.modulus = rest.step;
    part.residue = want.range.min - rest.range.min;
  } else if (want.has_residue() && rest.range.count() + want.slack < want.modulus) {
    part.modulus = want.modulus;
    part.residue = want.residue - (want.below ? rest.range.min : rest.range.max);
    part.slack = want.slack + rest.range.count() - 1;
    part.below = want.below;
  }
  const Wide value = site.steer(first, signed_want(first, part));
  site.steer(second, signed_want(second, want.plus(subtracts && first == 1 ? value : -value)));
}

}  // namespace bitexact
