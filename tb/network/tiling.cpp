#include "tb/network/tiling.hpp"

#include <atomic>
#include <tuple>
#include <utility>

namespace bitexact {
namespace {

// About what stays in the second-level cache while it is driven and compared.
constexpr std::size_t batch_values = std::size_t{1} << 16;

}  // namespace

Tiling::Tiling(const Lowering& lowering, const Contract& contract, const Fit& fit, std::span<const std::int64_t> sums)
    : lowering_(lowering), contract_(contract), fit_(fit), sums_(sums) {
  const Layer& layer = lowering.layer();
  x_.resize(contract.multiplies ? layer.x.size() : 0);
  for (std::int64_t i = 0; i < std::ssize(x_); ++i) x_[i] = static_cast<std::int32_t>(layer.x[i] + fit.x_offset);

  for (const Product& product : lowering.products()) {
    const std::int64_t terms = contract.multiplies ? lowering.terms(product) : 0;
    const std::int64_t longest = contract.max_terms();
    for (std::int64_t channel = 0; channel < layer.channels(); channel += strips_.back().channels) {
      const std::int64_t channels = channels_together(product, channel);
      for (std::int64_t term = 0; term == 0 || term < terms; term += longest) {
        strips_.push_back({.product = &product,
                           .first_channel = channel,
                           .channels = channels,
                           .first_term = term,
                           .terms = std::min(longest, terms - term),
                           .first_tile = size_});
        size_ += (product.rows + contract.rows - 1) / contract.rows;
      }
    }
  }
}

// Channels share a tile if they agree on each setting that is one value a case. Several whole groups can, as in a
// depthwise layer: each has terms of its own, which are zero products in the other groups' columns.
std::int64_t Tiling::channels_together(const Product& product, std::int64_t first) const {
  const std::int64_t group = lowering_.group_channels();
  std::int64_t most = std::min<std::int64_t>(contract_.cols, lowering_.layer().channels() - first);
  if (contract_.multiplies) {
    const std::int64_t rest_of_group = group - first % group;
    const std::int64_t groups = contract_.max_terms() / std::max<std::int64_t>(1, lowering_.terms(product));
    const std::int64_t more_groups = std::max<std::int64_t>(0, std::min((most - rest_of_group) / group, groups - 1));
    most = std::min(most, rest_of_group + more_groups * group);
  }
  const auto agrees = [&](std::int64_t channel) {
    return std::ranges::all_of(setting_keys, [&](Key key) {
      return contract_[key].per_column || fit_.settings[channel][key] == fit_.settings[first][key];
    });
  };
  std::int64_t count = 1;
  while (count < most && agrees(first + count)) ++count;
  return count;
}

const Tiling::Strip& Tiling::strip_of(std::size_t tile) const {
  return *std::prev(std::ranges::upper_bound(strips_, tile, {}, &Strip::first_tile));
}

std::int64_t Tiling::first_row(const Strip& strip, std::size_t tile) const {
  return static_cast<std::int64_t>(tile - strip.first_tile) * contract_.rows;
}

// The first pass takes the bias if the design can. `left` gets what the host must add to make up for the rest.
std::vector<std::int64_t> Tiling::driven_bias(const Strip& strip, std::vector<std::int64_t>& left) const {
  const Range& allowed = contract_[Key::bias].range;
  std::vector<std::int64_t> driven(strip.channels, static_cast<std::int64_t>(allowed.nearest(0)));
  left.assign(strip.channels, 0);
  for (std::int64_t col = 0; col < strip.channels && contract_.multiplies; ++col) {
    const std::int64_t channel = strip.first_channel + col;
    const std::int64_t wanted = strip.first_term == 0 ? fit_.bias(lowering_, *strip.product, channel) : 0;
    if (allowed.contains(wanted)) driven[col] = wanted;
    left[col] = wanted - driven[col];
  }
  return driven;
}

// The terms of the strip's groups follow each other. A column has its weights at those of its own group, and its zero
// point at all others, so the matrix is block-diagonal.
void Tiling::load_weights(const Strip& strip) {
  const std::int64_t group = lowering_.group_channels();
  const std::int64_t depth = lowering_.depth();
  const std::int64_t cols = contract_.cols;
  const std::int64_t first_group = strip.first_channel / group;
  terms_.clear();
  for (std::int64_t g = first_group; g * group < strip.first_channel + strip.channels; ++g) {
    for (std::int64_t term = strip.first_term; term < strip.first_term + strip.terms; ++term) {
      terms_.push_back({.tap = static_cast<std::size_t>(term / depth),
                        .offset = (g * depth + term % depth) * lowering_.x_channel_step()});
    }
  }
  driven_terms_ = std::max(std::ssize(terms_), static_cast<std::int64_t>(contract_[Key::terms].range.min));
  w_.resize(driven_terms_ * cols);
  for (std::int64_t col = 0; col < cols; ++col) {
    const std::int64_t channel = strip.first_channel + std::min(col, strip.channels - 1);
    const auto zero = static_cast<std::int64_t>(fit_.settings[channel][Key::w_zero]);
    for (std::int64_t k = 0; k < driven_terms_; ++k) w_[k * cols + col] = static_cast<std::int32_t>(zero);
    std::int64_t k = (channel / group - first_group) * strip.terms;
    for (const std::int64_t weight :
         lowering_.centred_weights(*strip.product, channel, strip.first_term, strip.terms)) {
      w_[k++ * cols + col] = static_cast<std::int32_t>(zero + weight);
    }
  }
}

void Tiling::load(const Strip& strip, Host host) {
  if (loaded_ == &strip) return;
  loaded_ = &strip;
  if (contract_.multiplies) load_weights(strip);
  std::vector<std::int64_t> left;
  const std::vector<std::int64_t> bias = driven_bias(strip, left);
  for (const Key key : column_keys) {
    values_[key] = Column(host);
    values_[key].resize(contract_[key].constant() ? 0 : contract_.values_per_case(key));
    for (std::size_t lane = 0; lane < values_[key].size(); ++lane) {
      const std::int64_t col = std::min(static_cast<std::int64_t>(lane), strip.channels - 1);
      if (key == Key::bias) {
        values_[key].set(lane, Wide{bias[col]});
      } else if (key == Key::terms) {
        values_[key].set(lane, Wide{driven_terms_});
      } else {
        values_[key].set(lane, fit_.settings[strip.first_channel + col][key]);
      }
    }
  }
}

void Tiling::append_x(const Strip& strip, std::size_t tile, Batch& batch) {
  const std::size_t rows = contract_.rows;
  const std::size_t start = batch.x.size();
  sources_.resize(std::max<std::size_t>(1, strip.product->taps.size()) * rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto wanted = first_row(strip, tile) + static_cast<std::int64_t>(row);
    lowering_.find_sources(*strip.product, std::min(wanted, strip.product->rows - 1), &sources_[row], rows);
  }
  const auto zero = static_cast<std::int32_t>(lowering_.layer().x_zero + fit_.x_offset);
  batch.x.resize(start + driven_terms_ * rows, zero);
  std::int32_t* driven = &batch.x[start];
  for (const Term& term : terms_) {
    const std::int64_t* sources = &sources_[term.tap * rows];
    const std::int32_t* channel = &x_[term.offset];
    for (std::size_t row = 0; row < rows; ++row) {
      if (sources[row] != Lowering::in_padding) driven[row] = channel[sources[row]];
    }
    driven += rows;
  }
}

void Tiling::append_sums(std::size_t tile, Batch& batch) {
  const Destination& to = destination(tile);
  with_host(batch.host(), [&]<class T>() {
    std::vector<T>& driven = batch.values[Key::acc].as<T>();
    for (int row = 0; row < contract_.rows; ++row) {
      for (int col = 0; col < contract_.cols; ++col) driven.push_back(sums_[to.output_of(row, col)]);
    }
  });
}

std::vector<std::size_t> Tiling::batch_starts() const {
  std::vector<std::size_t> starts{0};
  std::size_t values = 0;
  for (const Strip& strip : strips_) {
    const std::int64_t groups = (strip.channels + lowering_.group_channels() - 1) / lowering_.group_channels();
    const auto terms = std::max(groups * strip.terms, static_cast<std::int64_t>(contract_[Key::terms].range.min));
    for (std::size_t tile = strip.first_tile; first_row(strip, tile) < strip.product->rows; ++tile) {
      if (values >= batch_values) {
        starts.push_back(tile);
        values = 0;
      }
      values += terms * (contract_.rows + contract_.cols) + contract_.lanes();
    }
  }
  starts.push_back(size_);
  return starts;
}

void Tiling::fill(Batch& batch, std::size_t first, std::size_t end) {
  batch.clear();
  for (std::size_t tile = first; tile < end; ++tile) {
    const Strip& strip = strip_of(tile);
    load(strip, batch.host());
    if (contract_.multiplies) {
      append_x(strip, tile, batch);
      batch.w.insert(batch.w.end(), w_.begin(), w_.end());
    } else {
      append_sums(tile, batch);
    }
    batch.first_term.push_back(batch.first_term.back() + driven_terms_);
    with_host(batch.host(), [&]<class T>() {
      for (const Key key : column_keys) {
        std::vector<T>& all = batch.values[key].as<T>();
        all.insert(all.end(), values_[key].as<T>().begin(), values_[key].as<T>().end());
      }
    });
  }
}

const Tiling::Destination& Tiling::destination(std::size_t tile) {
  const Strip& strip = strip_of(tile);
  if (std::exchange(placed_, &strip) != &strip) {
    destination_.cols.clear();
    for (std::int64_t col = 0; col < strip.channels; ++col) {
      destination_.cols.push_back((strip.first_channel + col) * lowering_.y_channel_step());
    }
    std::ignore = driven_bias(strip, destination_.bias_left);
  }
  destination_.rows.clear();
  const std::int64_t first = first_row(strip, tile);
  const std::int64_t end = std::min(first + contract_.rows, strip.product->rows);
  for (std::int64_t row = first; row < end; ++row)
    destination_.rows.push_back(lowering_.output_of(*strip.product, row));
  return destination_;
}

template <class Take>
void Tiling::scatter(std::size_t first, const Column& results, Take take) {
  with_host(results.host(), [&]<class T>() {
    for (std::size_t tile = first; tile < first + results.size() / contract_.lanes(); ++tile) {
      const Destination& to = destination(tile);
      const T* lanes = &results.as<T>()[(tile - first) * contract_.lanes()];
      for (const std::int64_t row : to.rows) {
        for (std::size_t col = 0; col < to.cols.size(); ++col) {
          take(row + to.cols[col], static_cast<std::uint64_t>(lanes[col]), to.bias_left[col]);
        }
        lanes += contract_.cols;
      }
    }
  });
}

// A faulty design can give any value, so these two add without a sign, which wraps.
void Tiling::add_sums(std::size_t first, const Column& raw, std::span<std::int64_t> sums) {
  scatter(first, raw, [&](std::int64_t index, std::uint64_t sum, std::int64_t bias_left) {
    std::atomic_ref(sums[index]).fetch_add(static_cast<std::int64_t>(sum + bias_left), std::memory_order_relaxed);
  });
}

void Tiling::set_outputs(std::size_t first, const Column& out, std::span<std::int64_t> outputs) {
  scatter(first, out, [&](std::int64_t index, std::uint64_t value, std::int64_t /*bias_left*/) {
    outputs[index] = static_cast<std::int64_t>(value - fit_.out_offset);
  });
}

std::int64_t Tiling::output_of(std::size_t tile, int row, int col) { return destination(tile).output_of(row, col); }

}  // namespace bitexact
