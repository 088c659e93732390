#include "golden/sums.hpp"

#include <cstring>

#include "golden/width.hpp"

namespace bitexact {
namespace {

// How many terms can be added in int32 and in int64 without overflow, whatever their values.
struct SafeTerms {
  std::int64_t in_int32 = 0, in_int64 = 0;
};

SafeTerms safe_terms(const Contract& contract, const Dot& dot) {
  // A saturating accumulator needs each partial sum, and zero points by column leave no common centred x.
  const bool limits = contract[Key::acc_overflow].allows(static_cast<int>(AccOverflow::saturate));
  if (limits || contract.axes(dot.x_zero).col) return {};
  const Range x = contract.domains[dot.x].range - contract.domains[dot.x_zero].range,
              w = contract.domains[dot.w].range - contract.domains[dot.w_zero].range;
  const Wide largest = std::max<Wide>((x * w).largest_magnitude(), 1);
  return {static_cast<std::int64_t>(INT32_MAX / largest), static_cast<std::int64_t>(INT64_MAX / largest)};
}

// dots[row][col] = sum over k of x[k][row] * w[k][col], for a block of lanes that stays in registers.
template <class Word, std::size_t block_rows, std::size_t block_cols>
[[gnu::always_inline]] inline void dot_block(const Word* x, const Word* w, std::size_t rows, std::size_t cols,
                                             int terms, Word* dots) {
  using Lanes [[gnu::vector_size(block_cols * sizeof(Word))]] = Word;
  Lanes sums[block_rows]{};
  for (int k = 0; k < terms; ++k, x += rows, w += cols) {
    Lanes weights;
    std::memcpy(&weights, w, sizeof weights);
    for (std::size_t row = 0; row < block_rows; ++row) sums[row] += weights * x[row];
  }
  for (std::size_t row = 0; row < block_rows; ++row) std::memcpy(dots + row * cols, &sums[row], sizeof(Lanes));
}

template <class Word, std::size_t block_cols>
[[gnu::always_inline]] inline void dot_columns(const Word* x, const Word* w, std::size_t rows, std::size_t cols,
                                               int terms, Word* dots) {
  std::size_t row = 0;
  for (; row + 8 <= rows; row += 8) dot_block<Word, 8, block_cols>(x + row, w, rows, cols, terms, dots + row * cols);
  for (; row + 2 <= rows; row += 2) dot_block<Word, 2, block_cols>(x + row, w, rows, cols, terms, dots + row * cols);
  if (row < rows) dot_block<Word, 1, block_cols>(x + row, w, rows, cols, terms, dots + row * cols);
}

// One case's sums with the products added in an unsigned Word. That wraps, which is harmless once the whole sum of
// products is known to fit.
template <class T, class Word>
class WordSums {
 public:
  WordSums(const Batch& batch, const Dot& dot)
      : batch_(batch),
        stored_x_(batch.operands(dot.x)),
        stored_w_(batch.operands(dot.w)),
        rows_(batch.contract().rows),
        cols_(batch.contract().cols),
        x_mask_(batch.operand_mask(dot.x)),
        w_mask_(batch.operand_mask(dot.w)),
        x_zero_(batch.view<T>(dot.x_zero)),
        w_zero_(batch.view<T>(dot.w_zero)),
        bias_(batch.view<T>(Key::bias)),
        zeros_(cols_),
        biases_(cols_),
        dots_(rows_ * cols_) {}

  [[gnu::always_inline]] void operator()(std::size_t index, T* sums) {
    const std::size_t rows = rows_, cols = cols_;
    const int terms = batch_.terms(index);
    if (x_.size() < terms * rows) {
      x_.resize(terms * rows);
      w_.resize(terms * cols);
    }
    for (std::size_t col = 0; col < cols; ++col) {
      zeros_[col] = static_cast<Word>(w_zero_(index, col));
      biases_[col] = bias_(index, col);
    }
    add(index, terms);
    const Word* dots = dots_.data();
    const T* __restrict biases = biases_.data();
    for (std::size_t row = 0; row < rows; ++row, sums += cols, dots += cols) {
      for (std::size_t col = 0; col < cols; ++col)
        sums[col] = biases[col] + static_cast<std::make_signed_t<Word>>(dots[col]);
    }
  }

 private:
  [[gnu::always_inline]] void add(std::size_t index, int terms) {
    const std::size_t rows = rows_, cols = cols_;
    centre(index, terms);
    constexpr std::size_t vector_cols = 32 / sizeof(Word);
    std::size_t col = 0;
    for (; col + vector_cols <= cols; col += vector_cols) {
      dot_columns<Word, vector_cols>(x_.data(), &w_[col], rows, cols, terms, &dots_[col]);
    }
    for (; col + vector_cols / 2 <= cols; col += vector_cols / 2) {
      dot_columns<Word, vector_cols / 2>(x_.data(), &w_[col], rows, cols, terms, &dots_[col]);
    }
    for (; col < cols; ++col) dot_columns<Word, 1>(x_.data(), &w_[col], rows, cols, terms, &dots_[col]);
  }

  [[gnu::always_inline]] void centre(std::size_t index, std::size_t terms) {
    const std::size_t rows = rows_, cols = cols_;
    const std::int32_t* __restrict x = &stored_x_[batch_.first_term[index] * rows];
    const std::int32_t* __restrict w = &stored_w_[batch_.first_term[index] * cols];
    Word* __restrict centred_x = x_.data();
    Word* __restrict centred_w = w_.data();
    const Word* __restrict zeros = zeros_.data();
    const Word x_mask = x_mask_, w_mask = w_mask_, x_zero = static_cast<Word>(x_zero_(index, 0));
    for (std::size_t i = 0; i < terms * rows; ++i) centred_x[i] = (static_cast<Word>(x[i]) & x_mask) - x_zero;

    if (w_zero_.col_stride == 0) {
      for (std::size_t i = 0; i < terms * cols; ++i) centred_w[i] = (static_cast<Word>(w[i]) & w_mask) - zeros[0];
      return;
    }
    for (std::size_t k = 0; k < terms; ++k, w += cols, centred_w += cols) {
      for (std::size_t col = 0; col < cols; ++col) centred_w[col] = (static_cast<Word>(w[col]) & w_mask) - zeros[col];
    }
  }

  const Batch& batch_;
  const std::vector<std::int32_t>&stored_x_, &stored_w_;
  std::size_t rows_, cols_;
  Word x_mask_, w_mask_;
  KeyView<T> x_zero_, w_zero_, bias_;
  std::vector<Word> zeros_;
  std::vector<T> biases_;
  std::vector<Word> dots_, x_, w_;
};

template <class T>
[[gnu::always_inline]] inline void sums_in(const Batch& batch, const Dot& dot, std::vector<T>& sums) {
  const Contract& contract = batch.contract();
  const std::size_t rows = contract.rows, cols = contract.cols;
  const SafeTerms safe = safe_terms(contract, dot);
  const T min = static_cast<T>(contract[Key::acc].range.min), max = static_cast<T>(contract[Key::acc].range.max);
  const KeyView<T> x_zero = batch.view<T>(dot.x_zero), w_zero = batch.view<T>(dot.w_zero);
  const KeyView<T> bias = batch.view<T>(Key::bias), rule = batch.view<T>(Key::acc_overflow);
  const std::int64_t x_mask = batch.operand_mask(dot.x), w_mask = batch.operand_mask(dot.w);
  const bool wraps = contract[Key::acc_overflow].allows(static_cast<int>(AccOverflow::wrap));
  WordSums<T, std::uint32_t> in_int32(batch, dot);
  WordSums<T, std::uint64_t> in_int64(batch, dot);
  sums.resize(batch.size() * rows * cols);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    T* tile = &sums[index * rows * cols];
    const int terms = batch.terms(index);
    const bool added = terms <= safe.in_int64;
    if (terms <= safe.in_int32) {
      in_int32(index, tile);
    } else if (added) {
      in_int64(index, tile);
    }
    if (added && !wraps) continue;
    const std::int32_t *x = &batch.operands(dot.x)[batch.first_term[index] * rows],
                       *w = &batch.operands(dot.w)[batch.first_term[index] * cols];
    for (std::size_t lane = 0; lane < rows * cols; ++lane) {
      const std::size_t row = lane / cols, col = lane % cols;
      const auto term = [&](std::size_t k) -> T {
        return (T{x[k * rows + row] & x_mask} - x_zero(index, col)) *
               (T{w[k * cols + col] & w_mask} - w_zero(index, col));
      };
      tile[lane] = accumulate<T>(added ? tile[lane] : bias(index, col), added ? 0 : terms, contract.terms_per_beat,
                                 static_cast<AccOverflow>(static_cast<int>(rule(index, col))), min, max, term);
    }
  }
}

BITEXACT_VECTORISED void sums_in_int64(const Batch& batch, const Dot& dot, Column& sums) {
  sums_in(batch, dot, sums.as<std::int64_t>());
}
BITEXACT_VECTORISED void sums_in_int128(const Batch& batch, const Dot& dot, Column& sums) {
  sums_in(batch, dot, sums.as<Int128>());
}

}  // namespace

void raw_sums(const Batch& batch, Column& sums) {
  const Contract& contract = batch.contract();
  if (contract.multiplies) return dot_sums(batch, {}, sums);
  sums = batch.values[Key::acc];
  if (contract[Key::bias].range == Range{0, 0}) return;
  with_host(batch.host(), [&]<class T>() {
    const KeyView<T> bias = batch.view<T>(Key::bias);
    std::vector<T>& values = sums.as<T>();
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += bias(i / contract.lanes(), i % contract.cols);
  });
}

void dot_sums(const Batch& batch, const Dot& dot, Column& sums) {
  if (sums.host() != batch.host()) sums = Column(batch.host());
  switch (batch.host()) {
    case Host::int64: sums_in_int64(batch, dot, sums); break;
    case Host::int128: sums_in_int128(batch, dot, sums); break;
    case Host::gmp: sums_in(batch, dot, sums.as<Wide>()); break;
  }
}

std::string_view sum_integer(const Contract& contract, Host host) {
  const SafeTerms safe = safe_terms(contract, {});
  if (contract.max_terms() <= safe.in_int32) return "int32";
  return contract.max_terms() <= safe.in_int64 ? "int64" : name_of(host);
}

}  // namespace bitexact
