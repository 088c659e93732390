// One MAC layer of a network on one input, as the real runtime ran it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "golden/conversion.hpp"
#include "tb/network/tensor.hpp"

namespace bitexact {

// With operands of at most 16 bits, these keep every sum within int64.
inline constexpr std::int64_t most_layer_terms = std::int64_t{1} << 24;
inline constexpr int most_bias_bits = 60;

// How a convolution's kernel moves. Each list has one entry for each of 1 to 3 spatial axes.
struct Window {
  Shape strides, dilations;
  Shape pads;  // Before the first element. What comes after the last follows from the output's shape.
  std::int64_t groups = 1;
  bool transposed = false;
  bool channels_first = false;  // Of x and y.
};

struct Layer {
  std::string name, op;
  std::string key;  // The output tensor's name in the model.
  // With a window, w is [channel, kernel..., term]. Without, x is [batch..., row, term], w is
  // [batch..., channel, term], and the batch axes broadcast.
  std::optional<Window> window;
  Tensor x, w;
  Tensor y;  // The runtime's output.
  bool constant_weights = true;
  struct {
    bool x_zero = false, w_zero = false, bias = false, scaling = false;
  } varying;  // Those that are computed from the input.
  std::int64_t x_zero = 0;
  // One entry for each output channel. There are no conversions where the output is the sum itself.
  std::vector<std::int64_t> w_zero, bias;
  std::vector<Conversion<Int128>> conversions;
  Format sum_type;  // The runtime's accumulator, which wraps: int32 or int64.

  std::string inexact;              // Why the runtime may be one step from its recipe, if it may.
  std::int64_t native_changes = 0;  // Outputs that its kernel for signed operands got wrong on the capturing CPU.

  [[nodiscard]] std::int64_t channels() const { return w.shape()[window ? 0 : w.shape().size() - 2]; }
};

}  // namespace bitexact
