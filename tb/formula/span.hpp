// What a value can be: a range, and the distance between the values in it.
#pragma once

#include "golden/format.hpp"

namespace bitexact {

// Every value is range.min plus a multiple of `step`.
struct Span {
  Range range;
  Wide step;  // 0 for a constant.

  [[nodiscard]] static Span of(const Wide& value) { return {.range = {value, value}, .step = 0}; }
  [[nodiscard]] static Span over(Range range, Wide step = 1) {
    if (range.constant()) step = 0;
    return {.range = std::move(range), .step = std::move(step)};
  }

  [[nodiscard]] bool constant() const { return step == 0; }
  [[nodiscard]] const Wide& value() const { return range.min; }
  [[nodiscard]] bool contains(const Wide& value) const {
    return range.contains(value) && (step <= 1 || (value - range.min) % step == 0);
  }
};

[[nodiscard]] inline Span operator+(const Span& a, const Span& b) { return {a.range + b.range, gcd(a.step, b.step)}; }
[[nodiscard]] inline Span operator-(const Span& a, const Span& b) { return {a.range - b.range, gcd(a.step, b.step)}; }

[[nodiscard]] inline Span operator*(const Span& a, const Span& b) {
  if (a.constant() && b.constant()) return Span::of(a.value() * b.value());
  if (a.step == 1 && b.step == 1) return {a.range * b.range, 1};
  return Span::over(a.range * b.range, gcd(a.step * b.step, gcd(a.step * b.range.min, b.step * a.range.min)));
}

[[nodiscard]] inline Span hull(const Span& a, const Span& b) {
  return {hull(a.range, b.range), gcd(gcd(a.step, b.step), a.range.min - b.range.min)};
}

[[nodiscard]] inline Range only(const Wide& value) { return {value, value}; }
[[nodiscard]] inline Wide least_magnitude(const Range& range) { return magnitude(range.nearest(0)); }

}  // namespace bitexact
