// The values of a running model's variables, from Verilator's own table of them, and the lanes that lie in those.
#pragma once

#include "tb/suspects/interpreter.hpp"

namespace bitexact {

// Adjacent bits of one element of a variable, which may be one number.
struct Slice {
  int variable = 0, element = 0, low = 0, bits = 0;

  friend auto operator<=>(const Slice&, const Slice&) = default;
};

// The whole elements of the users' variables, the parts of them that statements select, and their even parts if there
// are `lane_counts` of those. None is wider than a host integer, or so narrow that it would match by chance.
[[nodiscard]] std::vector<Slice> slices_of(const FlatDesign& design, const std::vector<int>& lane_counts);
// As a design file names it: "u_mac.sum_q[1][15:0]".
[[nodiscard]] std::string name_of(const FlatDesign& design, const Slice& slice);
// What a waveform has of it, from below the wrapper: the vector that it is part of, with its range.
[[nodiscard]] std::string traced_name_of(const FlatDesign& design, const Slice& slice);

// Of a traced model, from one power-up to the next.
class SignalReader {
 public:
  // All that is watched, at one moment.
  using Frame = std::vector<unsigned char>;

  SignalReader(const FlatDesign& design, const ModelInterface& model) : design_(design), model_(model) {}

  [[nodiscard]] Snapshot snapshot() const;

  // Makes the variable part of each frame. False if the model does not show it.
  bool watch(int variable);
  [[nodiscard]] std::size_t frame_bytes() const { return frame_bytes_; }
  void capture(Frame& frame) const;
  [[nodiscard]] Uint128 read(const Frame& frame, const Slice& slice) const;

 private:
  struct Watched {
    const unsigned char* source = nullptr;
    std::size_t offset = 0, bytes = 0, element_bytes = 0;
  };

  [[nodiscard]] Watched find(int variable) const;

  const FlatDesign& design_;
  const ModelInterface& model_;
  std::vector<Watched> watched_ = std::vector<Watched>(design_.variables.size());
  std::size_t frame_bytes_ = 0;
};

}  // namespace bitexact
