#include "tb/network/run/layer_result.hpp"

namespace bitexact {
namespace {

// The members that add up.
template <class Result>
auto counts_of(Result& layer) {
  std::vector counts{&layer.macs,
                     &layer.outputs,
                     &layer.cycles,
                     &layer.macs_checked,
                     &layer.peak_macs,
                     &layer.raw.compared,
                     &layer.raw.mismatches,
                     &layer.out.compared,
                     &layer.out.mismatches,
                     &layer.runtime.compared,
                     &layer.runtime.mismatches,
                     &layer.changed.count,
                     &layer.departed.count,
                     &layer.native_changes,
                     &layer.saturated_low,
                     &layer.saturated_high,
                     &layer.wrapped};
  for (auto& count : layer.changed_by) counts.push_back(&count);
  return counts;
}

}  // namespace

void Differences::add(std::int64_t one, std::int64_t other) {
  const auto [least, greatest] = std::minmax(one, other);
  add({.count = one == other ? 0U : 1U,
       .largest = static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least)});
}

void Differences::add(const Differences& more) {
  count += more.count;
  largest = std::max(largest, more.largest);
}

void LayerResult::add(const LayerResult& more) {
  if (outputs == 0) {
    *this = more;
    return;
  }
  checked = std::min(checked, more.checked);
  if (obstacles.empty()) obstacles = more.obstacles;
  differences.insert(more.differences.begin(), more.differences.end());
  recipes.insert(more.recipes.begin(), more.recipes.end());
  computed_weights |= more.computed_weights;
  const auto ours = counts_of(*this);
  const auto theirs = counts_of(more);
  for (std::size_t i = 0; i < ours.size(); ++i) *ours[i] += *theirs[i];
  changed.largest = std::max(changed.largest, more.changed.largest);
  departed.largest = std::max(departed.largest, more.departed.largest);
  widen(pre_clip, more.pre_clip);
  widen(limits, more.limits);
  for (const auto& [bits, bin] : more.histogram) {
    histogram[bits].count += bin.count;
    histogram[bits].clipped += bin.clipped;
  }
  bits_seen = std::max(bits_seen, more.bits_seen);
  bits_needed = std::max(bits_needed, more.bits_needed);
  bits_present = std::max(bits_present, more.bits_present);
  can_overflow |= more.can_overflow;
}

}  // namespace bitexact
