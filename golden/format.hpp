// Ranges of integers, and the integer and fixed-point types that name some of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "golden/wide.hpp"

namespace bitexact {

// Both ends are included.
struct Range {
  Wide min, max;

  [[nodiscard]] bool empty() const { return min > max; }
  [[nodiscard]] bool constant() const { return min == max; }
  [[nodiscard]] bool contains(const Wide& value) const { return min <= value && value <= max; }
  [[nodiscard]] bool contains(const Range& other) const { return min <= other.min && other.max <= max; }
  [[nodiscard]] Wide count() const { return max - min + 1; }
  [[nodiscard]] Wide largest_magnitude() const { return std::max(magnitude(min), magnitude(max)); }
  [[nodiscard]] Wide nearest(const Wide& value) const { return std::clamp(value, min, max); }
  [[nodiscard]] int signed_bits() const { return std::max(bitexact::signed_bits(min), bitexact::signed_bits(max)); }
  [[nodiscard]] std::string str() const;  // "7" or "[-3, 7]"
  friend bool operator==(const Range&, const Range&) = default;
};

// Interval arithmetic: the least range that holds every result.
[[nodiscard]] Range operator+(const Range& a, const Range& b);
[[nodiscard]] Range operator-(const Range& a, const Range& b);
[[nodiscard]] Range operator*(const Range& a, const Range& b);
[[nodiscard]] Range hull(const Range& a, const Range& b);
[[nodiscard]] Range intersection(const Range& a, const Range& b);

// A stored integer q stands for the real number q / 2^frac.
struct Format {
  int bits = 32;
  bool is_signed = true;
  int frac = 0;

  // "int8" or "uint12", of any width from 1 bit.
  [[nodiscard]] static std::optional<Format> parse(std::string_view name);
  // Signed only if the range has a negative value.
  [[nodiscard]] static Format narrowest_for(const Range& range);

  [[nodiscard]] std::string name() const;
  [[nodiscard]] Range range() const;
  // The value that the low bits of `value` stand for in this type.
  [[nodiscard]] Wide wrap(const Wide& value) const;
  friend bool operator==(const Format&, const Format&) = default;
};

// value / 2^shift in decimal. It is exact if it fits in `places` digits after the point, and ends in "..." if not.
[[nodiscard]] std::string decimal(const Wide& value, int shift, int places = 12);

}  // namespace bitexact
