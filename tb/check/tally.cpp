#include "tb/check/tally.hpp"

#include <array>

namespace bitexact {
namespace {

template <class AnyTally>
auto counts_of(AnyTally& tally) {
  return std::array{&tally.cases,        &tally.macs,           &tally.raw.compared,  &tally.raw.mismatches,
                    &tally.out.compared, &tally.out.mismatches, &tally.saturated_low, &tally.saturated_high};
}

}  // namespace

void widen(std::optional<Range>& range, const std::optional<Range>& more) {
  if (more) range = range ? hull(*range, *more) : *more;
}

void Tally::add(const Tally& other) {
  for (std::size_t i = 0; i < counts_of(other).size(); ++i) *counts_of(*this)[i] += *counts_of(other)[i];
  widen(sums, other.sums);
  widen(pre_clip, other.pre_clip);
  for (const auto& [bin, count] : other.histogram) histogram[bin] += count;
  lane_mismatches.resize(std::max(lane_mismatches.size(), other.lane_mismatches.size()));
  for (std::size_t lane = 0; lane < other.lane_mismatches.size(); ++lane)
    lane_mismatches[lane] += other.lane_mismatches[lane];
}

}  // namespace bitexact
