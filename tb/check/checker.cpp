#include "tb/check/checker.hpp"

#include "golden/sums.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

template <class T>
struct Extremes {
  T least, greatest = least;

  [[gnu::always_inline]] void add(const T& value) {
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
  }
};

// Counts what is the same for a right and a wrong design. True if everything that was observed is as expected.
template <class T>
[[gnu::always_inline]] inline bool scan_in(const Results& expected, const Results& observed, Tally& tally) {
  // A result that the design does not give is compared with itself, so that one loop serves all.
  const auto column = [](const Results& results, Result result) { return results[result].as<T>().data(); };
  const auto shown = [&](Result result) { return column(observed.has(result) ? observed : expected, result); };
  const std::size_t count = expected[Result::raw].size();
  const T *raw = column(expected, Result::raw), *shown_raw = shown(Result::raw);
  Extremes<T> sums{raw[0]};
  std::uint64_t wrong = 0;
  if (!expected.has(Result::out)) {
    for (std::size_t i = 0; i < count; ++i) sums.add(raw[i]), wrong += shown_raw[i] != raw[i] ? 1 : 0;
    widen(tally.sums, Range{sums.least, sums.greatest});
    return wrong == 0;
  }

  const T *pre_clip = column(expected, Result::pre_clip), *shown_pre_clip = shown(Result::pre_clip);
  const T *out = column(expected, Result::out), *shown_out = shown(Result::out);
  const T* flags = observed.has(Result::saturated) ? column(observed, Result::saturated) : out;
  Extremes<T> pre_clips{pre_clip[0]};
  std::uint64_t low = 0, high = 0, wrong_flags = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sums.add(raw[i]);
    pre_clips.add(pre_clip[i]);
    const std::int64_t raised = pre_clip[i] < out[i] ? 1 : 0, lowered = pre_clip[i] > out[i] ? 1 : 0;
    low += raised;
    high += lowered;
    wrong += ((shown_raw[i] ^ raw[i]) | (shown_pre_clip[i] ^ pre_clip[i]) | (shown_out[i] ^ out[i])) != 0 ? 1 : 0;
    wrong_flags += flags[i] != raised + lowered ? 1 : 0;
  }
  widen(tally.sums, Range{sums.least, sums.greatest});
  widen(tally.pre_clip, Range{pre_clips.least, pre_clips.greatest});
  tally.saturated_low += low;
  tally.saturated_high += high;
  return wrong == 0 && (wrong_flags == 0 || !observed.has(Result::saturated));
}

BITEXACT_VECTORISED bool scan_in_int64(const Results& expected, const Results& observed, Tally& tally) {
  return scan_in<std::int64_t>(expected, observed, tally);
}

}  // namespace

std::optional<Mismatch> Checker::compare(const Batch& batch, const Results& observed, Tally& tally) {
  const double start = seconds_now();
  expected_.clear(batch.host());
  raw_sums(batch, expected_.observe(Result::raw));
  const std::size_t count = expected_[Result::raw].size();
  for (const Result result : all_results) {
    if (observed.has(result) && observed[result].size() != count)
      throw std::logic_error("the results do not match the batch");
  }
  if (batch.contract().out) {
    const Column& raw = observed.has(Result::raw) ? observed[Result::raw] : expected_[Result::raw];
    convert_all(batch, raw, expected_.observe(Result::pre_clip), expected_.observe(Result::out));
  }
  reference_seconds += seconds_now() - start;
  if (count == 0) return std::nullopt;

  tally.cases += batch.size();
  tally.macs += batch.macs();
  tally.raw.compared += observed.has(Result::raw) ? count : 0;
  tally.out.compared +=
      observed.has(Result::pre_clip) || observed.has(Result::out) || observed.has(Result::saturated) ? count : 0;
  const bool same = batch.host() == Host::int64    ? scan_in_int64(expected_, observed, tally)
                    : batch.host() == Host::int128 ? scan_in<Int128>(expected_, observed, tally)
                                                   : scan_in<Wide>(expected_, observed, tally);
  return same ? std::nullopt : locate(batch, observed, tally);
}

void Checker::expect_saturated() {
  if (!expected_.has(Result::out)) return;
  with_host(expected_[Result::out].host(), [&]<class T>() {
    const std::vector<T>&pre_clip = expected_[Result::pre_clip].as<T>(), &out = expected_[Result::out].as<T>();
    std::vector<T>& flags = expected_.observe(Result::saturated).as<T>();
    flags.resize(out.size());
    for (std::size_t i = 0; i < out.size(); ++i) flags[i] = pre_clip[i] != out[i] ? 1 : 0;
  });
}

std::optional<Mismatch> Checker::locate(const Batch& batch, const Results& observed, Tally& tally) {
  expect_saturated();
  const std::size_t lanes = batch.contract().lanes(), cols = batch.contract().cols;
  tally.lane_mismatches.resize(lanes);
  std::optional<Mismatch> first;
  with_host(batch.host(), [&]<class T>() {
    for (std::size_t i = 0; i < batch.size() * lanes; ++i) {
      const auto differs = [&](Result result) {
        if (!observed.has(result) || observed[result].as<T>()[i] == expected_[result].as<T>()[i]) return false;
        if (!first || (result == Result::raw && first->result != Result::raw)) {
          first = {i / lanes,
                   static_cast<int>(i % lanes / cols),
                   static_cast<int>(i % cols),
                   result,
                   expected_[result][i],
                   observed[result][i]};
        }
        return true;
      };
      const bool raw = differs(Result::raw),
                 out = differs(Result::out) || differs(Result::pre_clip) || differs(Result::saturated);
      tally.raw.mismatches += raw ? 1 : 0;
      tally.out.mismatches += out ? 1 : 0;
      tally.lane_mismatches[i % lanes] += raw || out ? 1 : 0;
    }
  });
  return first;
}

void Checker::sample(Tally& tally) const {
  if (!expected_.has(Result::pre_clip)) return;
  with_host(expected_[Result::pre_clip].host(), [&]<class T>() {
    constexpr std::size_t most_samples = 2048;
    const std::vector<T>& values = expected_[Result::pre_clip].as<T>();
    // An odd step, so that the sample does not stay in one lane.
    for (std::size_t i = 0; i < values.size(); i += values.size() / most_samples | 1) {
      ++tally.histogram[values[i] < 0 ? -bit_length(values[i]) : bit_length(values[i])];
    }
  });
}

}  // namespace bitexact
