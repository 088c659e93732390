// The `formula` and `inputs` of a [contract] table, and the fixed values that an input or a key may have.
#pragma once

#include "tb/design/number_reader.hpp"

namespace bitexact {

// Adds the inputs and the formula to a contract that has its shape.
void read_formula(const Value& table, const NumberReader& numbers, Contract& contract);

[[nodiscard]] bool has_fixed_values(const Value& entry);
// Reads a table with `type` or `range`, and `values` or `file`. Those are in the order of `axes`, outermost first.
[[nodiscard]] Domain read_domain(const Value& entry, const std::vector<Axis>& axes, int most_bits,
                                 const NumberReader& numbers, const Contract& contract);

}  // namespace bitexact
