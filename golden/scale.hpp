// Real scales, such as sx * sw / sy, as a multiplier and a shift. Floats are only taken apart here: every product,
// quotient and rounding is done in integers, so no result depends on the host's floating point.
#pragma once

#include "golden/wide.hpp"

namespace bitexact {

// Exactly multiplier / 2^shift.
struct Scale {
  Wide multiplier;
  int shift = 0;

  // The value must be finite.
  [[nodiscard]] static Scale of(double value);
  friend bool operator==(const Scale&, const Scale&) = default;
};

// Where a runtime rounds while it works out sx * sw / sy.
enum class ScaleFormula {
  float64,             // f64(sx * sw / sy): TensorFlow Lite with a scale for each channel
  float32_product,     // f64(f32(sx * sw) / sy): TensorFlow Lite fully connected per tensor, and uint8
  float32,             // f32(f32(sx * sw) / sy): ONNX Runtime, XNNPACK, FBGEMM
  float32_reciprocal,  // f32(f32(sx * sw) * f32(1 / sy)): QNNPACK
};

// The scales must be finite, not negative, and sy not 0. Results are taken to stay in float32's normal range.
[[nodiscard]] Scale real_scale(float sx, float sw, float sy, ScaleFormula formula);

// A multiplier in [2^30, 2^31), or 0 where the shift would pass 62: TensorFlow Lite's QuantizeMultiplier.
[[nodiscard]] Scale to_q31(const Scale& real);
// The 15-bit multiplier of TensorFlow Lite's 16 x 8 kernels, from a Q31 pair.
[[nodiscard]] Scale reduce_to_q15(const Scale& q31);
// A multiplier in [2^23, 2^24), or 0: the significand of the nearest float32.
[[nodiscard]] Scale to_float32(const Scale& real);

}  // namespace bitexact
