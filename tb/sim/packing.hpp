// Between the values of a batch and the bytes that a field's port carries, beat by beat.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "golden/batch.hpp"
#include "tb/design/design.hpp"

namespace bitexact {

using Bytes = std::vector<unsigned char>;

// The host for a design's batches: wide enough for the contract, and for anything that its outputs can show.
[[nodiscard]] Host host_for(const Design& design);

// What one lane of a beat carries, and the value that this stands for. A choice gives its code.
[[nodiscard]] Wide carried_value(const Field& field, const unsigned char* beat, std::size_t lane);
[[nodiscard]] Wide lane_value(const Field& field, const unsigned char* beat, std::size_t lane);
// Writes the low bytes of `value`, least significant first.
void store(const Wide& value, unsigned char* bytes, std::size_t size);

class Packer {
 public:
  Packer(const Contract& contract, const Channel& channel, const Field& field, bool is_input);

  // Of an input: every beat if the field moves; if not, one beat a case, or a single one for a constant.
  void pack(const Batch& batch, Bytes& beats);
  // Whether some lane of those beats lies past `terms`, and holds junk.
  [[nodiscard]] bool padded_with_junk() const { return padded_with_junk_; }
  // Of an operand: one beat a case, whose products are zero.
  void pack_zeros(const Batch& batch, Bytes& beats);

  // Of an output. `values` is [case][row][col].
  void pack(const Column& values, Bytes& beats);
  // Returns the first case in which a value that the channel repeats is not the same each time.
  std::optional<std::size_t> unpack(std::span<const unsigned char> beats, std::size_t cases, Column& values);

  // For each lane of each beat of one case, where its value is among the case's. Padding in column c is -1 - c.
  [[nodiscard]] const std::vector<int>& positions(int terms);

 private:
  [[nodiscard]] int position(const std::array<int, 3>& at, int terms) const;
  [[nodiscard]] std::size_t values_per_case(int terms) const;
  void pack_operands(const Batch& batch, Bytes& beats);
  void pack_column(const Column& values, std::size_t cases, std::size_t stride, const Batch* batch, Bytes& beats);

  const Contract& contract_;
  const Channel& channel_;
  const Field& field_;
  bool is_input_;
  bool in_order_ = true;  // The lanes of the beats are the values of the batch, in the same order.
  bool padded_with_junk_ = false;
  int positions_for_ = 0;
  std::vector<int> positions_;
  std::vector<std::int64_t> operands_;
  Column scratch_;
};

}  // namespace bitexact
