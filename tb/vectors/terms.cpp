#include "tb/vectors/terms.hpp"

#include <array>

namespace bitexact {

TermBuilder::TermBuilder(const Range& x, const Range& w, Random& random)
    : x_{static_cast<Int128>(x.min), static_cast<Int128>(x.max)},
      w_{static_cast<Int128>(w.min), static_cast<Int128>(w.max)},
      random_(random) {
  const std::array corners{TermFactors{x_.min, w_.min}, TermFactors{x_.min, w_.max}, TermFactors{x_.max, w_.min},
                           TermFactors{x_.max, w_.max}};
  const auto [least, greatest] = std::ranges::minmax(corners, {}, &TermFactors::product);
  least_ = least;
  greatest_ = greatest;
}

TermFactors TermBuilder::zero() {
  const TermFactors least{x_.nearest(0), w_.nearest(0)};
  if (least.x == 0 && (least.w != 0 || random_.one_in(2))) return {0, random_.between(w_.min, w_.max)};
  return least.w == 0 ? TermFactors{random_.between(x_.min, x_.max), 0} : least;
}

// The term that leaves the least of `rest`. Division truncates, so it does not overshoot: unsigned operands could
// never come back.
TermFactors TermBuilder::towards(Int128 rest, bool is_last) {
  TermFactors best = rest < 0 ? least_ : greatest_;
  if (magnitude(rest) >= magnitude(best.product()) && (rest < 0) == (best.product() < 0)) return best;
  best = {x_.nearest(0), w_.nearest(0)};
  const auto consider = [&](Int128 factor) {
    if (factor == 0) return false;
    for (const TermFactors term : {TermFactors{x_.nearest(rest / factor), w_.nearest(factor)},
                                   TermFactors{x_.nearest(factor), w_.nearest(rest / factor)}}) {
      if (magnitude(rest - term.product()) < magnitude(rest - best.product())) best = term;
    }
    return best.product() == rest;
  };
  for (const Int128 factor : {Int128{1}, Int128{-1}, w_.min, w_.max, x_.min, x_.max}) {
    if (consider(factor)) return best;
  }
  if (!is_last) return best;
  // One term must do it all: look for a divisor.
  const Int128 largest = std::max({-x_.min, x_.max, -w_.min, w_.max, Int128{1}});
  for (Int128 power = 2; power <= largest && rest % power == 0; power *= 2) {
    if (consider(power) || consider(-power)) return best;
  }
  const Int128 first = std::max<Int128>(2, magnitude(rest) / largest);
  for (Int128 factor = first; factor < first + 256 && factor <= largest; ++factor) {
    if (rest % factor == 0 && (consider(factor) || consider(-factor))) break;
  }
  return best;
}

std::vector<TermFactors> TermBuilder::adding_to(const Range& wanted, int count) {
  const Range possible = Range{least_.product(), greatest_.product()} * Range{count, count};
  const Bounds window{static_cast<Int128>(possible.nearest(wanted.min)),
                      static_cast<Int128>(possible.nearest(wanted.max))};
  std::vector<TermFactors> terms;
  Int128 sum = 0;
  for (int left = count; left > 0; --left) {
    const Int128 rest = window.nearest(sum) - sum;
    terms.push_back(rest == 0 ? zero() : towards(rest, left == 1));
    sum += terms.back().product();
  }
  return terms;
}

Int128 sum_of(const std::vector<TermFactors>& terms) {
  Int128 sum = 0;
  for (const TermFactors& term : terms) sum += term.product();
  return sum;
}

}  // namespace bitexact
