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

Value range_value(const std::optional<Range>& range) { return range ? Value::list({range->min, range->max}) : Value(); }

std::optional<Range> range_of(const Value& value) {
  if (value.is(Value::Kind::nothing)) return std::nullopt;
  return Range{value.items()[0].integer(), value.items()[1].integer()};
}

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

Value Tally::to_value() const {
  Value counts = Value::list(), bins = Value::list();
  for (const std::uint64_t* count : counts_of(*this)) counts.push_back(*count);
  for (const auto& [bin, count] : histogram) bins.push_back(Value::list({bin, count}));
  return Value::list({counts, range_value(sums), range_value(pre_clip), bins, Value::list_of(lane_mismatches)});
}

Tally Tally::from_value(const Value& value) {
  const auto count = [](const Value& number) { return static_cast<std::uint64_t>(number.integer()); };
  const std::vector<Value>& parts = value.items();
  Tally tally{.sums = range_of(parts[1]), .pre_clip = range_of(parts[2])};
  for (std::size_t i = 0; i < counts_of(tally).size(); ++i) *counts_of(tally)[i] = count(parts[0].items()[i]);
  for (const Value& bin : parts[3].items())
    tally.histogram[static_cast<int>(bin.items()[0].integer())] = count(bin.items()[1]);
  for (const Value& lane : parts[4].items()) tally.lane_mismatches.push_back(count(lane));
  return tally;
}

}  // namespace bitexact
