// Sums of products of operands that fit 16 bits, two terms in one multiplication. It needs AVX2.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bitexact {

// Whether this processor can run short_dots() on an array of this shape.
[[nodiscard]] bool has_short_dots(std::size_t rows, std::size_t cols);

// dots[row][col] = sum over k of x[k][row] * w[k][col], modulo 2^32. Each word has two terms, as signed halves.
void short_dots(const std::uint32_t* x, const std::uint32_t* w, std::size_t rows, std::size_t cols, std::size_t pairs,
                std::uint32_t* dots);

}  // namespace bitexact
