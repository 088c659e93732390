// The conversions of a whole batch.
#include "golden/sums.hpp"

namespace bitexact {
namespace {

template <class T>
void convert_in(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  const std::size_t rows = batch.contract().rows, cols = batch.contract().cols, size = batch.size();
  const ConversionView<T> conversions(batch);
  const T* __restrict sums = raw.as<T>().data();
  T* __restrict pre_clips = pre_clip.as<T>().data();
  T* __restrict outs = out.as<T>().data();
  for (std::size_t index = 0, start = 0; index < size; ++index, start += rows * cols) {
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

}  // namespace

void convert_all(const Batch& batch, const Column& raw, Column& pre_clip, Column& out) {
  for (Column* column : {&pre_clip, &out}) {
    if (column->host() != batch.host()) *column = Column(batch.host());
    column->resize(raw.size());
  }
  with_host(batch.host(), [&]<class T>() { convert_in<T>(batch, raw, pre_clip, out); });
}

}  // namespace bitexact
