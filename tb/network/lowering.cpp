#include "tb/network/lowering.hpp"

namespace bitexact {
namespace {

constexpr std::int64_t longest_step = std::int64_t{1} << 20;  // Of a stride, a dilation or a padding.
constexpr std::int64_t most_products = std::int64_t{1} << 20;

// The length of the batch axis that is `back` places before a matrix's own two; 1 where there is none.
std::int64_t batch_length(const Shape& shape, std::size_t back) {
  return back + 2 < shape.size() ? shape[shape.size() - 3 - back] : 1;
}

void check_matrix_product(const Shape& x, const Shape& w, std::int64_t outputs) {
  require(x.size() >= 2 && w.size() >= 2 && x.back() == w.back(), "x and w are not matrices with as many terms");
  require(w.back() <= most_layer_terms, "a sum has more than 2^24 terms");
  Wide batches = 1;
  for (std::size_t back = 0; back + 2 < std::max(x.size(), w.size()); ++back) {
    const std::int64_t in_x = batch_length(x, back);
    const std::int64_t in_w = batch_length(w, back);
    require(in_x == in_w || in_x == 1 || in_w == 1, "the batch axes of x and w do not broadcast");
    batches = batches * std::max(in_x, in_w);
  }
  require(batches * x[x.size() - 2] * w[w.size() - 2] == Wide{outputs}, "y does not have the product's size");
  require(element_count(w) == w.back() * w[w.size() - 2] || batches <= Wide{most_products},
          "it has more than 2^20 matrices");
}

void check_convolution(const Shape& x, const Shape& w, const Shape& y, const Window& window) {
  const std::size_t axes = window.strides.size();
  const std::size_t rank = axes + 2;
  require(axes >= 1 && axes <= 3 && window.dilations.size() == axes && window.pads.size() == axes && x.size() == rank &&
              w.size() == rank && y.size() == rank,
          "x, w, y and the window do not share 1 to 3 spatial axes");
  const std::size_t channel = window.channels_first ? 1 : rank - 1;
  require(window.groups >= 1 && w[0] % window.groups == 0 && x[channel] == window.groups * w.back() &&
              y[channel] == w[0] && y[0] == x[0],
          "the channels of x, w and y do not agree");
  require(element_count(w) / w[0] <= most_layer_terms, "a sum has more than 2^24 terms");
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto [least, greatest] = std::minmax(window.strides[axis], window.dilations[axis]);
    require(least >= 1 && greatest <= longest_step && window.pads[axis] >= -longest_step &&
                window.pads[axis] <= longest_step,
            "a stride, dilation or padding is out of range");
  }
  require(!window.transposed || element_count(window.strides) <= most_products, "its strides have over 2^20 phases");
}

}  // namespace

void check_geometry(const Layer& layer) {
  if (layer.window) {
    check_convolution(layer.x.shape(), layer.w.shape(), layer.y.shape(), *layer.window);
  } else {
    check_matrix_product(layer.x.shape(), layer.w.shape(), layer.y.size());
  }
}

Lowering::Lowering(const Layer& layer) : layer_(layer), group_channels_(layer.channels()) {
  if (layer.window) {
    lower_convolution(*layer.window);
  } else {
    lower_matrix_product();
  }
}

void Lowering::lower_convolution(const Window& window) {
  transposed_ = window.transposed;
  group_channels_ /= window.groups;
  const std::size_t count = window.strides.size();
  const std::size_t first = window.channels_first ? 2 : 1;
  for (std::size_t i = 0; i < count; ++i) {
    axes_[3 - count + i] = {.in = layer_.x.shape()[first + i],
                            .out = layer_.y.shape()[first + i],
                            .kernel = layer_.w.shape()[1 + i],
                            .stride = window.strides[i],
                            .dilation = window.dilations[i],
                            .pad = window.pads[i]};
  }
  const auto steps_of = [&](const Shape& shape) {
    const auto step = [&](std::size_t axis) { return element_count(std::span(shape).subspan(axis + 1)); };
    Steps steps{.image = step(0), .channel = window.channels_first ? step(1) : 1};
    for (std::size_t i = 0; i < count; ++i) steps.axes[3 - count + i] = step(first + i);
    return steps;
  };
  x_steps_ = steps_of(layer_.x.shape());
  y_steps_ = steps_of(layer_.y.shape());

  split_into_phases();
}

// In a transposed convolution, output o meets input (o + pad - tap * dilation) / stride, where that is whole. So the
// outputs that are equal modulo the stride, a phase, share their taps and make one product. Each axis in turn splits
// every product so far by its phases. A plain convolution has one phase, with all the taps.
void Lowering::split_into_phases() {
  products_ = {{.rows = layer_.x.shape()[0], .taps = {{}}}};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    const std::int64_t phases = transposed_ ? axis.stride : 1;
    std::vector<Product> split;
    for (const Product& whole : products_) {
      for (std::int64_t phase = 0; phase < std::min(phases, axis.out); ++phase) {
        Product& part = split.emplace_back(whole);
        part.first_output[i] = phase;
        part.outputs[i] = (axis.out - phase + phases - 1) / phases;
        part.rows *= part.outputs[i];
        part.taps.clear();
        for (auto tap : whole.taps) {
          for (tap[i] = 0; tap[i] < axis.kernel; ++tap[i]) {
            if ((phase + axis.pad - tap[i] * axis.dilation) % phases == 0) part.taps.push_back(tap);
          }
        }
      }
    }
    products_ = std::move(split);
  }
}

void Lowering::lower_matrix_product() {
  const Shape& x = layer_.x.shape();
  const Shape& w = layer_.w.shape();
  const std::int64_t channels = layer_.channels();
  x_steps_.image = depth();
  y_steps_.image = channels;
  // Rows that share their weights make one product, whatever batch axes they are on.
  const std::int64_t rows = layer_.w.size() == channels * depth() ? layer_.x.size() / depth() : x[x.size() - 2];
  for (std::int64_t batch = 0; batch < layer_.y.size() / (rows * channels); ++batch) {
    Product product{.rows = rows, .y_start = batch * rows * channels, .outputs = {1, 1, 1}, .taps = {{}}};
    // The number of the matrix is taken apart along the batch axes, innermost first. One of length 1 is broadcast.
    std::int64_t x_step = rows * depth();
    std::int64_t w_step = channels * depth();
    std::int64_t rest = batch;
    for (std::size_t back = 0; rest > 0; ++back) {
      const std::int64_t in_x = batch_length(x, back);
      const std::int64_t in_w = batch_length(w, back);
      const std::int64_t length = std::max(in_x, in_w);
      product.x_start += rest % length % in_x * x_step;
      product.w_start += rest % length % in_w * w_step;
      x_step *= in_x;
      w_step *= in_w;
      rest /= length;
    }
    products_.push_back(std::move(product));
  }
}

std::int64_t Lowering::longest_sum() const {
  std::int64_t longest = 0;
  for (const Product& product : products_) longest = std::max(longest, terms(product));
  return longest;
}

std::uint64_t Lowering::macs() const {
  std::uint64_t total = 0;
  for (const Product& product : products_) total += product.rows * terms(product) * layer_.channels();
  return total;
}

Lowering::Position Lowering::position_of(const Product& product, std::int64_t row) const {
  Position position{};
  for (std::size_t i = axes_.size(); i-- > 0;) {
    position.axes[i] = product.first_output[i];
    if (product.outputs[i] == 1) continue;  // Spares a division, which is most of the time here.
    position.axes[i] += row % product.outputs[i] * (transposed_ ? axes_[i].stride : 1);
    row /= product.outputs[i];
  }
  position.image = row;
  return position;
}

void Lowering::find_sources(const Product& product, std::int64_t row, std::int64_t* sources, std::size_t step) const {
  const Position output = position_of(product, row);
  for (const auto& tap : product.taps) {
    std::int64_t source = product.x_start + output.image * x_steps_.image;
    bool inside = true;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const Axis& axis = axes_[i];
      const std::int64_t reach = tap[i] * axis.dilation - axis.pad;
      const std::int64_t at =
          transposed_ ? (output.axes[i] - reach) / axis.stride : output.axes[i] * axis.stride + reach;
      inside &= at >= 0 && at < axis.in;
      source += inside ? at * x_steps_.axes[i] : 0;
    }
    *sources = inside ? source : in_padding;
    sources += step;
  }
}

std::int64_t Lowering::output_of(const Product& product, std::int64_t row) const {
  const Position output = position_of(product, row);
  std::int64_t index = product.y_start + output.image * y_steps_.image;
  for (std::size_t i = 0; i < axes_.size(); ++i) index += output.axes[i] * y_steps_.axes[i];
  return index;
}

std::vector<std::int64_t> Lowering::centred_weights(const Product& product, std::int64_t channel, std::int64_t first,
                                                    std::int64_t count) const {
  std::vector<std::int64_t> weights(std::min(count, terms(product) - first));
  const std::int64_t zero = layer_.w_zero[channel];
  const std::int64_t end = first + std::ssize(weights);
  for (std::int64_t term = first; term < end;) {
    const std::int64_t tap = term / depth();
    const std::int64_t tap_end = std::min(end, (tap + 1) * depth());
    std::int64_t start = channel;
    for (std::size_t i = 0; i < axes_.size(); ++i) start = start * axes_[i].kernel + product.taps[tap][i];
    start = product.w_start + (start - tap) * depth();
    for (; term < tap_end; ++term) weights[term - first] = layer_.w[start + term] - zero;
  }
  return weights;
}

}  // namespace bitexact
