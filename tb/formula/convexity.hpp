// What the sum of some terms says about the sum of their squares, as in a variance. Spans take the two as independent.
#pragma once

#include "tb/formula/operator.hpp"

namespace bitexact {

// The node that a line, or a line of a line, only names. Any other node is itself.
[[nodiscard]] NodeId without_lines(const Formula& formula, NodeId id);

// Whether both are sums, and each term of the first is a convex function of that term of the second: the square or the
// magnitude of a * term + b, where all terms share a and b.
[[nodiscard]] bool is_convex_in(const Formula& formula, NodeId sum, NodeId other_sum);

// A convex function's values at one integer.
struct CurvePoint {
  Wide at;
  Range values;
};

// The sum of the straight line through two points, over `count` terms that add up to `total`. `left` lies below
// `right`.
[[nodiscard]] Range sum_along_line(const CurvePoint& left, const CurvePoint& right, const Range& count,
                                   const Range& total);

// Whether the node is n * sum(x * x) - sum(x) * sum(x), or has the right side divided by n instead, with n no less than
// the number of terms. By the inequality of Cauchy and Schwarz, that is never negative.
[[nodiscard]] bool is_scaled_variance(const Formula& formula, NodeId id);

}  // namespace bitexact
