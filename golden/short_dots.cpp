#include "golden/short_dots.hpp"

#include <cstring>
#include <stdexcept>

#ifdef __x86_64__
#include <immintrin.h>

namespace bitexact {
namespace {

using Lanes [[gnu::vector_size(32)]] = std::uint32_t;
constexpr std::size_t lanes = 8, block_rows = 4;

// A block of lanes that stays in registers.
template <std::size_t vectors>
[[gnu::target("avx2")]] void dot_block(const std::uint32_t* x, const std::uint32_t* w, std::size_t rows,
                                       std::size_t cols, std::size_t pairs, std::uint32_t* dots) {
  Lanes sums[block_rows][vectors]{};
  for (std::size_t k = 0; k < pairs; ++k, x += rows, w += cols) {
    for (std::size_t i = 0; i < vectors; ++i) {
      __m256i weights;
      std::memcpy(&weights, w + i * lanes, sizeof weights);
      for (std::size_t row = 0; row < block_rows; ++row)
        sums[row][i] += Lanes(_mm256_madd_epi16(weights, _mm256_set1_epi32(static_cast<int>(x[row]))));
    }
  }
  for (std::size_t row = 0; row < block_rows; ++row) {
    for (std::size_t i = 0; i < vectors; ++i) {
      const Lanes sum = sums[row][i];
      std::memcpy(dots + row * cols + i * lanes, &sum, sizeof sum);
    }
  }
}

}  // namespace

bool has_short_dots(std::size_t rows, std::size_t cols) {
  return rows % block_rows == 0 && cols % lanes == 0 && __builtin_cpu_supports("avx2");
}

void short_dots(const std::uint32_t* x, const std::uint32_t* w, std::size_t rows, std::size_t cols, std::size_t pairs,
                std::uint32_t* dots) {
  for (std::size_t row = 0; row < rows; row += block_rows) {
    std::size_t col = 0;
    for (; col + 2 * lanes <= cols; col += 2 * lanes)
      dot_block<2>(x + row, w + col, rows, cols, pairs, dots + row * cols + col);
    if (col < cols) dot_block<1>(x + row, w + col, rows, cols, pairs, dots + row * cols + col);
  }
}

}  // namespace bitexact
#else
namespace bitexact {

bool has_short_dots(std::size_t, std::size_t) { return false; }

void short_dots(const std::uint32_t*, const std::uint32_t*, std::size_t, std::size_t, std::size_t, std::uint32_t*) {
  throw std::logic_error("short_dots: this processor has no AVX2");
}

}  // namespace bitexact
#endif
