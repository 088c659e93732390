// The counts and ranges of a run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "golden/format.hpp"
#include "tb/support/members.hpp"

namespace bitexact {

struct StageCount {
  std::uint64_t compared = 0, mismatches = 0;
  BITEXACT_MEMBERS(compared, mismatches)
};

// Bin 0 is 0; bin b holds the values of that sign with |b| bits.
template <class T>
[[nodiscard]] int histogram_bin(const T& value) {
  return value < 0 ? -bit_length(value) : bit_length(value);
}

struct Tally {
  std::uint64_t cases = 0, macs = 0;
  StageCount raw, out;  // `out` counts a lane once, whichever of pre_clip, out and saturated are observed.
  std::uint64_t saturated_low = 0, saturated_high = 0;
  std::optional<Range> sums, pre_clip;  // Of the expected values.
  // Of a sample of pre_clip, by histogram_bin().
  std::map<int, std::uint64_t> histogram;
  std::vector<std::uint64_t> lane_mismatches;  // [row * cols + col]; empty if there are none.

  void add(const Tally& other);
  [[nodiscard]] std::uint64_t mismatches() const { return raw.mismatches + out.mismatches; }

  BITEXACT_MEMBERS(cases, macs, raw, out, saturated_low, saturated_high, sums, pre_clip, histogram, lane_mismatches)
};

// Grows `range` to hold `more`.
void widen(std::optional<Range>& range, const std::optional<Range>& more);

}  // namespace bitexact
