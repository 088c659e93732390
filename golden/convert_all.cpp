// The conversions of a whole batch.
#include "golden/sums.hpp"

namespace bitexact {
namespace {

// The rows of one column under one recipe and rounding, which are constants here so that the loop has no branches.
template <Recipe recipe, Rounding rounding, class T>
[[gnu::always_inline]] inline void convert_column(Conversion<T> how, const T* __restrict sums, std::size_t end,
                                                  std::size_t step, T* __restrict pre_clips, T* __restrict outs) {
  how.recipe = recipe;
  how.rounding = rounding;
  // Any number of limits in a row act as one pair of them.
  const T lowest = limit(how.out_min, how), highest = limit(how.out_max, how);
  for (std::size_t at = 0; at < end; at += step) {
    const T pre_clip = rescale(sums[at], how) + how.zero_point, raised = pre_clip > lowest ? pre_clip : lowest;
    pre_clips[at] = pre_clip;
    outs[at] = raised < highest ? raised : highest;
  }
}

// False if the column has no loop of its own.
template <class T>
[[gnu::always_inline]] inline bool convert_usual_column(const Conversion<T>& how, const T* sums, std::size_t end,
                                                        std::size_t step, T* pre_clips, T* outs) {
  const auto as = [&]<Recipe recipe, Rounding rounding = Rounding::half_even>() __attribute__((always_inline)) {
    if (how.recipe != recipe || (recipe == Recipe::exact && how.rounding != rounding)) return false;
    convert_column<recipe, rounding>(how, sums, end, step, pre_clips, outs);
    return true;
  };
  return how.overflow != Overflow::wrap &&
         (as.template operator()<Recipe::exact>() || as.template operator()<Recipe::exact, Rounding::half_up>() ||
          as.template operator()<Recipe::exact, Rounding::floor>() || as.template operator()<Recipe::single>() ||
          as.template operator()<Recipe::double_away>() || as.template operator()<Recipe::float32>());
}

template <class T>
[[gnu::always_inline]] inline void convert_in(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  const std::size_t rows = batch.contract().rows, cols = batch.contract().cols, size = batch.size();
  const ConversionView<T> conversions(batch);
  const T* __restrict sums = raw.as<T>().data();
  T* __restrict pre_clips = pre_clip.as<T>().data();
  T* __restrict outs = out.as<T>().data();
  for (std::size_t index = 0; index < size; ++index) {
    for (std::size_t col = 0; col < cols; ++col) {
      const Conversion<T> how = conversions(index, col);
      std::size_t at = index * rows * cols + col;
      if constexpr (std::is_same_v<T, std::int64_t>) {
        if (rows > 2 && convert_usual_column(how, sums + at, rows * cols, cols, pre_clips + at, outs + at)) continue;
      }
      for (std::size_t row = 0; row < rows; ++row, at += cols) {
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
