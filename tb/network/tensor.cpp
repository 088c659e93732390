#include "tb/network/tensor.hpp"

#include <bit>
#include <charconv>
#include <stdexcept>

#include "tb/support/text.hpp"

namespace bitexact {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t npy_alignment = 64;
constexpr std::size_t most_axes = 32;

// The text between `open` and `close` after a key of the header, which is a Python dictionary.
std::string_view header_field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t at = header.find(fmt::format("'{}':", key));
  const std::size_t start = at == std::string_view::npos ? at : header.find(open, at + key.size() + 3);
  const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) throw std::invalid_argument(fmt::format("its header has no {}", key));
  return header.substr(start + 1, end - start - 1);
}

std::string listed(const Shape& shape) {
  std::vector<std::string> numbers;
  for (const std::int64_t number : shape) numbers.push_back(std::to_string(number));
  return join(numbers);
}

Shape parse_shape(std::string_view text, std::int64_t most_elements) {
  Shape shape;
  std::int64_t elements = 1;
  for (std::size_t at = text.find_first_not_of(", "); at < text.size(); at = text.find_first_not_of(", ", at)) {
    std::int64_t length = 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), length);
    if (error != std::errc{} || length < 0 || shape.size() == most_axes ||
        __builtin_mul_overflow(elements, std::max<std::int64_t>(length, 1), &elements) || elements > most_elements) {
      throw std::invalid_argument("its shape does not match its length");
    }
    shape.push_back(length);
    at = end - text.data();
  }
  return shape;
}

}  // namespace

std::int64_t element_count(std::span<const std::int64_t> shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  return count;
}

std::string position_in(const Shape& shape, std::int64_t index) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) position[axis] = index % shape[axis];
  return fmt::format("[{}]", listed(position));
}

Tensor::Tensor(const Format& type, Shape shape)
    : type_(type), shape_(std::move(shape)), bytes_(size() * type.bits / 8, '\0') {}

Tensor::Tensor(const Format& type, Shape shape, std::span<const std::int64_t> values) : Tensor(type, std::move(shape)) {
  for (std::int64_t index = 0; index < std::ssize(values); ++index) set(index, values[index]);
}

Tensor Tensor::from_npy(std::string npy) {
  if (!npy.starts_with(npy_magic) || npy.size() < npy_magic.size() + 6) {
    throw std::invalid_argument("it is not a NumPy array");
  }
  const std::size_t length_at = npy_magic.size() + 2;
  const std::size_t length_bytes = npy[npy_magic.size()] == 1 ? 2 : 4;
  std::size_t header_length = 0;
  std::memcpy(&header_length, npy.data() + length_at, length_bytes);
  const std::size_t data_at = length_at + length_bytes + header_length;
  if (data_at > npy.size()) throw std::invalid_argument("it ends within its header");
  const std::string_view header(npy.data() + length_at + length_bytes, header_length);

  Tensor tensor;
  const std::string_view descr = header_field(header, "descr", '\'', '\'');
  tensor.is_float_ = descr == "<f4";
  const bool integer = descr == "|i1" || descr == "|u1" || descr == "<i2" || descr == "<u2" || descr == "<i4" ||
                       descr == "<u4" || descr == "<i8";
  if (!integer && !tensor.is_float_) throw std::invalid_argument("its type is neither an integer nor float32");
  tensor.type_ = {.bits = 8 * (descr[2] - '0'), .is_signed = descr[1] != 'u'};
  if (header.find("'fortran_order': False") == std::string_view::npos) {
    throw std::invalid_argument("it is not in row-major order");
  }
  tensor.shape_ = parse_shape(header_field(header, "shape", '(', ')'), std::ssize(npy));
  if (tensor.size() * tensor.type_.bits / 8 != static_cast<std::int64_t>(npy.size() - data_at)) {
    throw std::invalid_argument("its shape does not match its length");
  }
  tensor.bytes_ = std::move(npy.erase(0, data_at));
  return tensor;
}

std::string Tensor::to_npy() const {
  const char kind = is_float_ ? 'f' : type_.is_signed ? 'i' : 'u';
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", type_.bits == 8 ? '|' : '<', kind,
                  type_.bits / 8, listed(shape_), shape_.size() == 1 ? "," : "");
  header.append(npy_alignment - 1 - (npy_magic.size() + 4 + header.size()) % npy_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return std::string(npy_magic) + version_and_length + header + bytes_;
}

void Tensor::set(std::int64_t index, std::int64_t value) {
  if (type_.bits == 8) {  // The common case, without a call.
    bytes_[index] = static_cast<char>(value);
  } else {
    std::memcpy(bytes_.data() + index * type_.bits / 8, &value, type_.bits / 8);
  }
}

Range Tensor::values() const {
  std::int64_t least = (*this)[0];
  std::int64_t greatest = least;
  for (std::int64_t index = size(); index-- > 1;) {
    least = std::min(least, (*this)[index]);
    greatest = std::max(greatest, (*this)[index]);
  }
  return {least, greatest};
}

}  // namespace bitexact
