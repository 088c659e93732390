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

std::uint64_t count_in(const Value& number) { return static_cast<std::uint64_t>(number.integer()); }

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

// What is the same for every input, such as the name, is left out.
Value LayerResult::to_value() const {
  Value counts = Value::list();
  for (const std::uint64_t* count : counts_of(*this)) counts.push_back(*count);
  Value causes = Value::table();
  for (const auto& [text, cause] : differences) causes.set(text, static_cast<int>(cause));
  Value bins = Value::list();
  for (const auto& [bits, bin] : histogram) bins.push_back(Value::list({bits, bin.count, bin.clipped}));
  return Value::table({{"checked", static_cast<int>(checked)},
                       {"obstacles", Value::list_of(obstacles)},
                       {"differences", causes},
                       {"counts", counts},
                       {"largest_change", changed.largest},
                       {"largest_departure", departed.largest},
                       {"pre_clip", range_value(pre_clip)},
                       {"histogram", bins},
                       {"bits_seen", bits_seen},
                       {"bits_needed", bits_needed},
                       {"bits_present", bits_present},
                       {"can_overflow", can_overflow}});
}

LayerResult LayerResult::from_value(const Value& value) {
  const auto small = [](const Value& number) { return static_cast<int>(number.integer()); };
  LayerResult layer{.checked = static_cast<Checked>(small(value.at("checked"))),
                    .changed = {.largest = count_in(value.at("largest_change"))},
                    .departed = {.largest = count_in(value.at("largest_departure"))},
                    .pre_clip = range_of(value.at("pre_clip")),
                    .bits_seen = small(value.at("bits_seen")),
                    .bits_needed = small(value.at("bits_needed")),
                    .bits_present = small(value.at("bits_present")),
                    .can_overflow = value.at("can_overflow").boolean()};
  for (const Value& text : value.at("obstacles").items()) layer.obstacles.insert(text.text());
  for (const Value& cause : value.at("differences").entries())
    layer.differences.emplace(cause.key, static_cast<Cause>(small(cause)));
  const auto counts = counts_of(layer);
  for (std::size_t i = 0; i < counts.size(); ++i) *counts[i] = count_in(value.at("counts").items()[i]);
  for (const Value& bin : value.at("histogram").items())
    layer.histogram[small(bin.items()[0])] = {.count = count_in(bin.items()[1]), .clipped = count_in(bin.items()[2])};
  return layer;
}

}  // namespace bitexact
