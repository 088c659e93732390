// How large sums and converted values can get.
#pragma once

#include <cstdint>
#include <span>

#include "golden/contract.hpp"

namespace bitexact {

struct SumWidth {
  Wide bound;  // terms * A * B + |bias|, where A and B are the largest magnitudes of the centred operands.
  Range sums;  // The least and the greatest sum.

  [[nodiscard]] int bits() const { return bit_length(bound) + 1; }
  [[nodiscard]] int tight_bits() const { return sums.signed_bits(); }
};

// x and w are centred: the zero point is already taken off.
[[nodiscard]] SumWidth sum_width(const Range& terms, const Range& x, const Range& w, const Range& bias);
// The sums that any centred x can form with these centred weights.
[[nodiscard]] Range sums_with_weights(const Range& x, std::span<const std::int64_t> weights, const Wide& bias);

// The true sums of a contract. In a conversion block, its inputs.
[[nodiscard]] SumWidth sum_width(const Contract& contract);
// The raw sums that a right design gives: the true sums, after the accumulator's overflow rule.
[[nodiscard]] Range raw_range(const Contract& contract);
// A range that holds pre_clip for these raw sums under every setting of the contract.
[[nodiscard]] Range pre_clip_range(const Contract& contract, const Range& raw);

}  // namespace bitexact
