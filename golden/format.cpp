#include "golden/format.hpp"

#include <charconv>

namespace bitexact {
namespace {

Range times(const Range& range, const Wide& factor) {
  if (factor < 0) return {range.max * factor, range.min * factor};
  return {range.min * factor, range.max * factor};
}

}  // namespace

std::string Range::str() const { return constant() ? min.str() : "[" + min.str() + ", " + max.str() + "]"; }

Range operator+(const Range& a, const Range& b) { return {a.min + b.min, a.max + b.max}; }
Range operator-(const Range& a, const Range& b) { return {a.min - b.max, a.max - b.min}; }

Range operator*(const Range& a, const Range& b) {
  // A product is monotonic in each factor, so its extremes are at the corners.
  if (a.constant()) return times(b, a.min);
  return hull(times(b, a.min), times(b, a.max));
}

Range hull(const Range& a, const Range& b) { return {std::min(a.min, b.min), std::max(a.max, b.max)}; }
Range intersection(const Range& a, const Range& b) { return {std::max(a.min, b.min), std::min(a.max, b.max)}; }

std::optional<Format> Format::parse(std::string_view name) {
  Format format{.bits = 0, .is_signed = !name.starts_with('u')};
  if (!format.is_signed) name.remove_prefix(1);
  if (!name.starts_with("int")) return std::nullopt;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + 3, end, format.bits).ptr != end || format.bits < 1) return std::nullopt;
  return format;
}

Format Format::narrowest_for(const Range& range) {
  if (range.min < 0) return {range.signed_bits(), true};
  return {std::max(1, bit_length(range.max)), false};
}

std::string Format::name() const { return (is_signed ? "int" : "uint") + std::to_string(bits); }

Range Format::range() const {
  if (!is_signed) return {0, power_of_two(bits) - 1};
  const Wide half = power_of_two(bits - 1);
  return {-half, half - 1};
}

Wide Format::wrap(const Wide& value) const {
  const Wide least = is_signed ? -power_of_two(bits - 1) : Wide{};
  return least + floor_mod(value - least, power_of_two(bits));
}

std::string decimal(const Wide& value, int shift, int places) {
  if (shift <= 0) return (value << -shift).str();
  const Wide fraction_mask = power_of_two(shift) - 1;
  std::string text = (value < 0 ? "-" : "") + (magnitude(value) >> shift).str();
  Wide rest = magnitude(value) & fraction_mask;
  if (rest != 0) text += '.';
  for (; rest != 0 && places > 0; --places) {
    rest = rest * 10;
    text += (rest >> shift).str();
    rest = rest & fraction_mask;
  }
  return rest != 0 ? text + "..." : text;
}

}  // namespace bitexact
