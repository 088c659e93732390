// Cuts a layer's products into cases of a design's shape, and says where each lane's result belongs.
#pragma once

#include "golden/batch.hpp"
#include "tb/network/fit.hpp"

namespace bitexact {

// Tiles go through the rows of one block of channels before the next, so settings change seldom. Lanes that a tile
// does not need repeat its last row or column: they are checked too, and they cannot overflow when the layer does not.
// A sum that is longer than the design takes is cut into passes, whose results add up.
class Tiling {
 public:
  // All must outlive this, and the fit must run. A conversion block is given `sums`, laid out as the output is.
  Tiling(const Lowering& lowering, const Contract& contract, const Fit& fit, std::span<const std::int64_t> sums = {});

  // Cuts the tiles into batches of a good size to run: the first tile of each, and then the number of tiles.
  [[nodiscard]] std::vector<std::size_t> batch_starts() const;
  // Makes the batch hold the tiles [first, end).
  void fill(Batch& batch, std::size_t first, std::size_t end);
  // Each takes the results of the tiles from `first` on to their places in the layer's output. Processes may share it.
  void add_sums(std::size_t first, const Column& raw, std::span<std::int64_t> sums);
  void set_outputs(std::size_t first, const Column& out, std::span<std::int64_t> outputs);
  // The element of the layer's output that one lane computes, or repeats.
  [[nodiscard]] std::int64_t output_of(std::size_t tile, int row, int col);

 private:
  // The tiles that share a block of channels and a pass: the same weights and settings, different rows.
  struct Strip {
    const Product* product;
    std::int64_t first_channel, channels;
    std::int64_t first_term, terms;  // Of each group in it.
    std::size_t first_tile;
  };
  // Where a tile's results belong: lane [row][col] at rows[row] + cols[col] in the layer's output.
  struct Destination {
    std::vector<std::int64_t> rows, cols;  // Of the lanes that are not repeats.
    std::vector<std::int64_t> bias_left;   // For each column, the part of the bias that the design could not take.

    [[nodiscard]] std::int64_t output_of(std::size_t row, std::size_t col) const {
      return rows[std::min(row, rows.size() - 1)] + cols[std::min(col, cols.size() - 1)];
    }
  };
  // One term of the strip in use: its tap, and how far its input channel is from channel 0 in x.
  struct Term {
    std::size_t tap;
    std::int64_t offset;
  };

  [[nodiscard]] std::int64_t channels_together(const Product& product, std::int64_t first) const;
  [[nodiscard]] const Strip& strip_of(std::size_t tile) const;
  [[nodiscard]] std::int64_t first_row(const Strip& strip, std::size_t tile) const;
  [[nodiscard]] std::vector<std::int64_t> driven_bias(const Strip& strip, std::vector<std::int64_t>& left) const;
  [[nodiscard]] const Destination& destination(std::size_t tile);
  template <class Take>
  void scatter(std::size_t first, const Column& results, Take take);
  void load(const Strip& strip, Host host);
  void load_weights(const Strip& strip);
  void append_x(const Strip& strip, std::size_t tile, Batch& batch);
  void append_sums(std::size_t tile, Batch& batch);

  const Lowering& lowering_;
  const Contract& contract_;
  const Fit& fit_;
  std::span<const std::int64_t> sums_;
  std::vector<std::int32_t> x_;  // As driven.
  std::vector<Strip> strips_;
  std::size_t size_ = 0;

  // What was worked out for the latest strip that was driven,
  const Strip* loaded_ = nullptr;
  std::vector<Term> terms_;
  std::vector<std::int32_t> w_;
  std::int64_t driven_terms_ = 1;  // With the zero products that make up the design's shortest sum.
  PerKey<Column> values_;
  std::vector<std::int64_t> sources_;
  // and for the latest whose results were placed.
  const Strip* placed_ = nullptr;
  Destination destination_;
};

}  // namespace bitexact
