// The sorts of fault that a diagnosis tells apart.
#pragma once

namespace bitexact {

enum class FaultKind {
  unknown,
  rounding,
  recipe,
  shift,
  overflow,
  clamp,
  zero_point,
  bias,
  signedness,
  acc_width,
  product_width,
  most_negative,
  dropped_term,
  rounded_terms,
  stale_accumulator,
  lane_order,
  padding,
  latency,
  handshake,
  uninitialised,
  hang,
  assertion,
};

}  // namespace bitexact
