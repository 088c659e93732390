// The raw sums and conversions of a whole batch, in the narrowest integer that the contract proves safe.
#pragma once

#include <string_view>

#include "golden/batch.hpp"

namespace bitexact {

// Sets sums[(case * rows + row) * cols + col] to what raw_sum() gives, in the batch's host.
void raw_sums(const Batch& batch, Column& sums);

// The inputs of a sum over k of (x - x_zero) * (w - w_zero). x has the axes row and k, w has col and k, and the zero
// points have col or none.
struct Dot {
  InputId x = input_of(Key::x), w = input_of(Key::w), x_zero = input_of(Key::x_zero), w_zero = input_of(Key::w_zero);
};
// As raw_sums(), of any such inputs.
void dot_sums(const Batch& batch, const Dot& dot, Column& sums);

// Converts each of `raw` by its case's and column's settings. The contract must have `out`.
void convert_all(const Batch& batch, const Column& raw, Column& pre_clip, Column& out);

// The integer in which raw_sums() adds the products of the longest sum: "int32", "int64", "int128" or "GMP".
[[nodiscard]] std::string_view sum_integer(const Contract& contract, Host host);

}  // namespace bitexact
