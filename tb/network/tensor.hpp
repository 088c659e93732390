// A NumPy array of integers or float32, and its .npy encoding.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "golden/format.hpp"

namespace bitexact {

using Shape = std::vector<std::int64_t>;

[[nodiscard]] std::int64_t element_count(std::span<const std::int64_t> shape);
// The place of an element in a row-major array, as "[0, 3, 17]".
[[nodiscard]] std::string position_in(const Shape& shape, std::int64_t index);

class Tensor {
 public:
  Tensor() = default;
  // All zero. The type has 8, 16, 32 or 64 bits.
  Tensor(const Format& type, Shape shape);
  // With the low bits of these values.
  Tensor(const Format& type, Shape shape, std::span<const std::int64_t> values);

  // Throws std::invalid_argument, with the cause, unless this is a row-major little-endian array of a known type.
  [[nodiscard]] static Tensor from_npy(std::string npy);
  [[nodiscard]] std::string to_npy() const;

  [[nodiscard]] bool is_float() const { return is_float_; }
  [[nodiscard]] const Format& type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::int64_t size() const { return element_count(shape_); }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  [[nodiscard]] std::int64_t operator[](std::int64_t index) const {
    switch (type_.bits) {
      case 8: return type_.is_signed ? std::int64_t{load<std::int8_t>(index)} : load<std::uint8_t>(index);
      case 16: return type_.is_signed ? std::int64_t{load<std::int16_t>(index)} : load<std::uint16_t>(index);
      case 32: return type_.is_signed ? std::int64_t{load<std::int32_t>(index)} : load<std::uint32_t>(index);
      default: return load<std::int64_t>(index);
    }
  }
  [[nodiscard]] float real(std::int64_t index) const { return load<float>(index); }
  // An element of either kind.
  [[nodiscard]] double number(std::int64_t index) const {
    return is_float_ ? real(index) : static_cast<double>((*this)[index]);
  }
  // Keeps the low bits.
  void set(std::int64_t index, std::int64_t value);
  // The least and the greatest element of an integer array that has any.
  [[nodiscard]] Range values() const;

  friend bool operator==(const Tensor&, const Tensor&) = default;

 private:
  template <class T>
  [[nodiscard]] T load(std::int64_t index) const {
    T value;
    std::memcpy(&value, bytes_.data() + index * sizeof(T), sizeof(T));
    return value;
  }

  Format type_;
  bool is_float_ = false;
  Shape shape_{0};
  std::string bytes_;
};

}  // namespace bitexact
