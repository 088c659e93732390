// What a value can be: a range, and the distance between the values in it.
#pragma once

#include "golden/format.hpp"

namespace bitexact {

// Every value is range.min plus a multiple of `step`.
struct Span {
  Range range;
  Wide step;  // 0 for a constant.

  [[nodiscard]] static Span of(const Wide& value) { return {.range = {value, value}, .step = {}}; }
  [[nodiscard]] static Span over(Range range, Wide step = 1) {
    if (range.constant()) step = Wide{};
    return {.range = std::move(range), .step = std::move(step)};
  }

  [[nodiscard]] bool constant() const { return step.sign() == 0; }
  [[nodiscard]] Wide count() const { return constant() ? 1 : (range.max - range.min) / step + 1; }
  [[nodiscard]] const Wide& value() const { return range.min; }
  [[nodiscard]] bool contains(const Wide& value) const {
    return range.contains(value) && (step <= 1 || (value - range.min) % step == 0);
  }
  Span& operator+=(const Span& other) {
    range.min += other.range.min;
    range.max += other.range.max;
    if (!other.constant() && step != 1) step = gcd(step, other.step);
    return *this;
  }
};

[[nodiscard]] inline Span operator+(Span a, const Span& b) {
  a += b;
  return a;
}
[[nodiscard]] inline Span operator-(const Span& a, const Span& b) { return {a.range - b.range, gcd(a.step, b.step)}; }

[[nodiscard]] inline Span operator*(const Span& a, const Span& b) {
  if (a.constant() && b.constant()) return Span::of(a.value() * b.value());
  if (a.constant()) return {a.range * b.range, magnitude(a.value() * b.step)};
  if (a.step == 1 && b.step == 1) return {a.range * b.range, 1};
  return Span::over(a.range * b.range, gcd(a.step * b.step, gcd(a.step * b.range.min, b.step * a.range.min)));
}

[[nodiscard]] inline Span hull(const Span& a, const Span& b) {
  return {hull(a.range, b.range), gcd(gcd(a.step, b.step), a.range.min - b.range.min)};
}

[[nodiscard]] inline Range only(const Wide& value) { return {value, value}; }
[[nodiscard]] inline Wide least_magnitude(const Range& range) { return magnitude(range.nearest(0)); }

}  // namespace bitexact
