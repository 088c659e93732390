// The raw sums and conversions of a whole batch, in the narrowest integer that the contract proves safe.
#pragma once

#include <string_view>

#include "golden/batch.hpp"

namespace bitexact {

// Sets sums[(case * rows + row) * cols + col] to what raw_sum() gives, in the batch's host.
void raw_sums(const Batch& batch, Column& sums);

// Converts each of `raw` by its case's and column's settings. The contract must have `out`.
void convert_all(const Batch& batch, const Column& raw, Column& pre_clip, Column& out);

// The integer in which raw_sums() adds the products of the longest sum: "int32", "int64", "int128" or "GMP".
[[nodiscard]] std::string_view sum_integer(const Contract& contract, Host host);

}  // namespace bitexact
