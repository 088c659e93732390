#include "tb/check/tally.hpp"

namespace bitexact {

void widen(std::optional<Range>& range, const std::optional<Range>& more) {
  if (more) range = range ? hull(*range, *more) : *more;
}

void Tally::add(const Tally& other) {
  cases += other.cases;
  macs += other.macs;
  raw.compared += other.raw.compared;
  raw.mismatches += other.raw.mismatches;
  out.compared += other.out.compared;
  out.mismatches += other.out.mismatches;
  saturated_low += other.saturated_low;
  saturated_high += other.saturated_high;
  widen(sums, other.sums);
  widen(pre_clip, other.pre_clip);
  for (const auto& [bin, count] : other.histogram) histogram[bin] += count;
  lane_mismatches.resize(std::max(lane_mismatches.size(), other.lane_mismatches.size()));
  for (std::size_t lane = 0; lane < other.lane_mismatches.size(); ++lane)
    lane_mismatches[lane] += other.lane_mismatches[lane];
}

}  // namespace bitexact
