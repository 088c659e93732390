#include "tb/network/run/layer_result.hpp"

namespace bitexact {
namespace {

void add_counts(StageCount& total, const StageCount& more) {
  total.compared += more.compared;
  total.mismatches += more.mismatches;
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
  macs += more.macs;
  outputs += more.outputs;
  cycles += more.cycles;
  macs_checked += more.macs_checked;
  peak_macs += more.peak_macs;
  add_counts(raw, more.raw);
  add_counts(out, more.out);
  add_counts(runtime, more.runtime);
  changed.add(more.changed);
  for (std::size_t cause = 0; cause < cause_count; ++cause) changed_by[cause] += more.changed_by[cause];
  departed.add(more.departed);
  native_changes += more.native_changes;
  saturated_low += more.saturated_low;
  saturated_high += more.saturated_high;
  wrapped += more.wrapped;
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
