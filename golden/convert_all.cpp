// The conversions of a whole batch.
#include "golden/sums.hpp"

namespace bitexact {
namespace {

// Converts a case row by row in a loop that vectorises, if all of its columns saturate and round in the same way.
class RowConverter {
 public:
  explicit RowConverter(const Contract& contract)
      : rows_(contract.rows),
        cols_(contract.cols),
        multipliers_(cols_),
        zero_points_(cols_),
        lowest_(cols_),
        highest_(cols_),
        shifts_(cols_) {
    for (const Key key : setting_keys)
      only_scales_differ_ &= key == Key::multiplier || key == Key::shift || !contract[key].per_column;
  }

  // False if the case has no loop of its own.
  [[gnu::always_inline]] bool operator()(const ConversionView<std::int64_t>& conversions, std::size_t index,
                                         const std::int64_t* sums, std::int64_t* pre_clips, std::int64_t* outs) {
    const Conversion<std::int64_t> first = conversions(index, 0);
    if (first.overflow == Overflow::wrap) return false;
    if (only_scales_differ_) {
      set_limits(0, cols_, first);
    } else {
      for (std::size_t col = 0; col < cols_; ++col) {
        const Conversion<std::int64_t> how = conversions(index, col);
        if (how.recipe != first.recipe || how.rounding != first.rounding || how.overflow == Overflow::wrap)
          return false;
        set_limits(col, 1, how);
      }
    }
    for (std::size_t col = 0; col < cols_; ++col) {
      const Conversion<std::int64_t> how = conversions(index, col);
      multipliers_[col] = how.multiplier;
      shifts_[col] = how.shift;
    }
    const auto as = [&]<Recipe recipe, Rounding rounding = Rounding::half_even>() __attribute__((always_inline)) {
      if (first.recipe != recipe || (recipe == Recipe::exact && first.rounding != rounding)) return false;
      convert_rows<recipe, rounding>(sums, pre_clips, outs);
      return true;
    };
    return as.template operator()<Recipe::exact>() || as.template operator()<Recipe::exact, Rounding::half_up>() ||
           as.template operator()<Recipe::exact, Rounding::floor>() || as.template operator()<Recipe::single>() ||
           as.template operator()<Recipe::double_away>() || as.template operator()<Recipe::float32>();
  }

 private:
  // Any number of limits in a row act as one pair of them.
  [[gnu::always_inline]] void set_limits(std::size_t col, std::size_t count, const Conversion<std::int64_t>& how) {
    std::fill_n(&zero_points_[col], count, how.zero_point);
    std::fill_n(&lowest_[col], count, limit(how.out_min, how));
    std::fill_n(&highest_[col], count, limit(how.out_max, how));
  }

  template <Recipe recipe, Rounding rounding>
  [[gnu::always_inline]] void convert_rows(const std::int64_t* sums, std::int64_t* pre_clips,
                                           std::int64_t* outs) const {
    const std::size_t rows = rows_, cols = cols_;
    const std::int64_t *multipliers = multipliers_.data(), *zero_points = zero_points_.data(), *lowest = lowest_.data(),
                       *highest = highest_.data();
    const int* shifts = shifts_.data();
    for (std::size_t row = 0; row < rows; ++row, sums += cols, pre_clips += cols, outs += cols) {
      BITEXACT_INDEPENDENT_STEPS
      for (std::size_t col = 0; col < cols; ++col) {
        const Conversion<std::int64_t> how{multipliers[col], shifts[col], recipe, rounding};
        const std::int64_t pre_clip = rescale(sums[col], how) + zero_points[col], low = lowest[col],
                           high = highest[col], raised = pre_clip > low ? pre_clip : low;
        pre_clips[col] = pre_clip;
        outs[col] = raised < high ? raised : high;
      }
    }
  }

  std::size_t rows_, cols_;
  std::vector<std::int64_t> multipliers_, zero_points_, lowest_, highest_;
  std::vector<int> shifts_;
  bool only_scales_differ_ = true;  // Between the columns of a case.
};

template <class T>
[[gnu::always_inline]] inline void convert_in(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  const std::size_t rows = batch.contract().rows, cols = batch.contract().cols, size = batch.size();
  const ConversionView<T> conversions(batch);
  RowConverter by_rows(batch.contract());
  const T* __restrict sums = raw.as<T>().data();
  T* __restrict pre_clips = pre_clip.as<T>().data();
  T* __restrict outs = out.as<T>().data();
  for (std::size_t index = 0, start = 0; index < size; ++index, start += rows * cols) {
    if constexpr (std::is_same_v<T, std::int64_t>) {
      if (rows > 2 && by_rows(conversions, index, sums + start, pre_clips + start, outs + start)) continue;
    }
    for (std::size_t col = 0; col < cols; ++col) {
      const Conversion<T> how = conversions(index, col);
      for (std::size_t row = 0, at = start + col; row < rows; ++row, at += cols) {
        Converted<T> result = convert(sums[at], how);
        pre_clips[at] = std::move(result.pre_clip);
        outs[at] = std::move(result.out);
      }
    }
  }
}

BITEXACT_VECTORISED void convert_in_int64(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  convert_in<std::int64_t>(batch, raw, pre_clip, out);
}

}  // namespace

void convert_all(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  for (Column* column : {&pre_clip, &out}) {
    if (column->host() != batch.host()) *column = Column(batch.host());
    column->resize(raw.size());
  }
  switch (batch.host()) {
    case Host::int64: convert_in_int64(batch, raw, pre_clip, out); break;
    case Host::int128: convert_in<Int128>(batch, raw, pre_clip, out); break;
    case Host::gmp: convert_in<Wide>(batch, raw, pre_clip, out); break;
  }
}

}  // namespace bitexact
