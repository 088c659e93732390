// Ways to steer a node that several operators share.
#pragma once

#include "tb/formula/lane.hpp"

namespace bitexact {

// Steer the node, or one of its operands, into `range`.
[[nodiscard]] Steer steer_into(Range range);
[[nodiscard]] Steer steer_operand_into(std::size_t operand, Range range);
// Steers the first two operands so that their sum, or their difference, is as wanted.
void steer_sum_of_two(Site& site, const Want& want, bool subtracts);

}  // namespace bitexact
