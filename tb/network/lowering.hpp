// Any layer as a list of matrix products. Rows are output positions, columns are channels, and a term is one input
// channel under one tap of the kernel. Rows are gathered when needed, so no im2col matrix is stored.
#pragma once

#include <array>
#include <span>
#include <stdexcept>

#include "tb/network/layer.hpp"

namespace bitexact {

// How the parts of a captured layer are checked. The reader of the file adds the place.
inline void require(bool condition, std::string_view cause) {
  if (!condition) throw std::invalid_argument(std::string(cause));
}

// Throws std::invalid_argument, with the cause, unless the shapes of x, w and y agree with each other.
void check_geometry(const Layer& layer);

// A convolution is one product. A transposed one has one for each phase of its stride, which leaves out the taps that
// would meet inserted zeros. A batched matrix product has one for each matrix of weights.
struct Product {
  std::int64_t rows = 0;
  std::int64_t x_start = 0, w_start = 0, y_start = 0;
  std::array<std::int64_t, 3> first_output{}, outputs{};  // Along each spatial axis.
  std::vector<std::array<std::int64_t, 3>> taps;
};

class Lowering {
 public:
  static constexpr std::int64_t in_padding = -1;

  // The layer must pass check_geometry() and outlive this.
  explicit Lowering(const Layer& layer);

  [[nodiscard]] const Layer& layer() const { return layer_; }
  [[nodiscard]] const std::vector<Product>& products() const { return products_; }
  // The input channels of one group.
  [[nodiscard]] std::int64_t depth() const { return layer_.w.shape().back(); }
  [[nodiscard]] std::int64_t group_channels() const { return group_channels_; }
  [[nodiscard]] std::int64_t terms(const Product& product) const { return std::ssize(product.taps) * depth(); }
  [[nodiscard]] std::int64_t longest_sum() const;
  // Taps on padding count.
  [[nodiscard]] std::uint64_t macs() const;

  // How far apart the channels of one position are.
  [[nodiscard]] std::int64_t x_channel_step() const { return x_steps_.channel; }
  [[nodiscard]] std::int64_t y_channel_step() const { return y_steps_.channel; }
  // Sets sources[tap * step] to where in x a row's tap finds input channel 0, or to in_padding.
  void find_sources(const Product& product, std::int64_t row, std::int64_t* sources, std::size_t step) const;
  // Where in y a row has its channel 0.
  [[nodiscard]] std::int64_t output_of(const Product& product, std::int64_t row) const;
  // One channel's weights less their zero point, tap after tap: at most `count` of them, from term `first` on.
  [[nodiscard]] std::vector<std::int64_t> centred_weights(const Product& product, std::int64_t channel,
                                                          std::int64_t first = 0,
                                                          std::int64_t count = most_layer_terms) const;

 private:
  struct Axis {
    std::int64_t in = 1, out = 1, kernel = 1, stride = 1, dilation = 1, pad = 0;
  };
  struct Steps {
    std::int64_t image = 0, channel = 1;
    std::array<std::int64_t, 3> axes{};
  };
  struct Position {
    std::int64_t image;
    std::array<std::int64_t, 3> axes;
  };

  void lower_convolution(const Window& window);
  void split_into_phases();
  void lower_matrix_product();
  [[nodiscard]] Position position_of(const Product& product, std::int64_t row) const;

  const Layer& layer_;
  bool transposed_ = false;
  std::int64_t group_channels_ = 0;
  std::array<Axis, 3> axes_;  // Fewer spatial axes are the last of these.
  Steps x_steps_, y_steps_;
  std::vector<Product> products_;
};

}  // namespace bitexact
