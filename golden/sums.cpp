#include "golden/sums.hpp"

#include <numeric>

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
  const Range x = contract.domains[dot.x].range - contract.domains[dot.x_zero].range;
  const Range w = contract.domains[dot.w].range - contract.domains[dot.w_zero].range;
  const Wide largest = std::max<Wide>((x * w).largest_magnitude(), 1);
  return {static_cast<std::int64_t>(INT32_MAX / largest), static_cast<std::int64_t>(INT64_MAX / largest)};
}

// dots[row][col] = sum over k of x[row][k] * w[col][k].
template <class Word>
[[gnu::always_inline]] inline void dot_products(std::span<const Word> x, std::span<const Word> w, std::size_t terms,
                                                Word* dots) {
  for (const Word* row = x.data(); row != x.data() + x.size(); row += terms) {
    for (const Word* col = w.data(); col != w.data() + w.size(); col += terms)
      *dots++ = std::inner_product(row, row + terms, col, Word{0});
  }
}

BITEXACT_VECTORISED void dot_products_32(std::span<const std::uint32_t> x, std::span<const std::uint32_t> w,
                                         std::size_t terms, std::uint32_t* dots) {
  dot_products(x, w, terms, dots);
}

// One case's sums with the products added in an unsigned Word. That wraps, which is harmless once the whole sum of
// products is known to fit.
template <class Word>
class WordSums {
 public:
  WordSums(const Batch& batch, const Dot& dot) : batch_(batch), dot_(dot), dots_(batch.contract().lanes()) {}

  template <class T>
  void operator()(std::size_t index, T* sums) {
    const std::size_t rows = batch_.contract().rows, cols = batch_.contract().cols;
    centre(index, dot_.x, batch_.view<T>(dot_.x_zero), rows, x_);
    centre(index, dot_.w, batch_.view<T>(dot_.w_zero), cols, w_);
    if constexpr (sizeof(Word) == sizeof(std::uint32_t)) {
      dot_products_32(x_, w_, batch_.terms(index), dots_.data());
    } else {
      dot_products<Word>(x_, w_, batch_.terms(index), dots_.data());
    }
    const KeyView<T> bias = batch_.view<T>(Key::bias);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t col = 0; col < cols; ++col)
        sums[row * cols + col] = bias(index, col) + static_cast<std::make_signed_t<Word>>(dots_[row * cols + col]);
    }
  }

 private:
  // An operand less its zero point, with the terms of each lane side by side.
  template <class T>
  void centre(std::size_t index, InputId operand, const KeyView<T>& zeros, std::size_t lanes,
              std::vector<Word>& centred) const {
    const std::size_t terms = batch_.terms(index);
    const std::int32_t* stored = &batch_.operands(operand)[batch_.first_term[index] * lanes];
    const Word mask = batch_.operand_mask(operand);
    centred.resize(lanes * terms);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const auto zero = static_cast<Word>(zeros(index, lane));
      for (std::size_t k = 0; k < terms; ++k)
        centred[lane * terms + k] = (static_cast<Word>(stored[k * lanes + lane]) & mask) - zero;
    }
  }

  const Batch& batch_;
  const Dot& dot_;
  std::vector<Word> dots_, x_, w_;
};

template <class T>
void sums_in(const Batch& batch, const Dot& dot, std::vector<T>& sums) {
  const Contract& contract = batch.contract();
  const std::size_t rows = contract.rows, cols = contract.cols;
  const SafeTerms safe = safe_terms(contract, dot);
  const T min = static_cast<T>(contract[Key::acc].range.min), max = static_cast<T>(contract[Key::acc].range.max);
  const KeyView<T> x_zero = batch.view<T>(dot.x_zero), w_zero = batch.view<T>(dot.w_zero);
  const KeyView<T> bias = batch.view<T>(Key::bias), rule = batch.view<T>(Key::acc_overflow);
  const std::int64_t x_mask = batch.operand_mask(dot.x), w_mask = batch.operand_mask(dot.w);
  const bool wraps = contract[Key::acc_overflow].allows(static_cast<int>(AccOverflow::wrap));
  WordSums<std::uint32_t> in_int32(batch, dot);
  WordSums<std::uint64_t> in_int64(batch, dot);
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
    // What is left goes by the definition: all the terms, or only the accumulator's rule.
    const std::int32_t* x = &batch.operands(dot.x)[batch.first_term[index] * rows];
    const std::int32_t* w = &batch.operands(dot.w)[batch.first_term[index] * cols];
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
  with_host(batch.host(), [&]<class T>() { sums_in(batch, dot, sums.as<T>()); });
}

std::string_view sum_integer(const Contract& contract, Host host) {
  const SafeTerms safe = safe_terms(contract, {});
  if (contract.max_terms() <= safe.in_int32) return "int32";
  return contract.max_terms() <= safe.in_int64 ? "int64" : name_of(host);
}

}  // namespace bitexact
