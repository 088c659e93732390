#include "tb/check/checker.hpp"

#include "golden/sums.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

// Counts what is the same for a right and a wrong design. True if everything that was observed is as expected.
template <class T>
[[gnu::always_inline]] inline bool scan_in(const Results& expected, const Results& observed, Tally& tally) {
  // Gives the range of the expected values, and counts those that the design shows otherwise.
  std::uint64_t wrong = 0;
  const auto scan = [&](Result result) __attribute__((always_inline)) {
    const std::vector<T>&values = expected[result].as<T>(),
          &shown = (observed.has(result) ? observed : expected)[result].as<T>();
    T least = values.front(), greatest = least;
    std::uint64_t differing = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      least = values[i] < least ? values[i] : least;
      greatest = values[i] > greatest ? values[i] : greatest;
      differing += shown[i] != values[i] ? 1 : 0;
    }
    wrong += differing;
    return Range{least, greatest};
  };
  widen(tally.sums, scan(Result::raw));
  if (!expected.has(Result::out)) return wrong == 0;
  widen(tally.pre_clip, scan(Result::pre_clip));

  const std::vector<T>&pre_clip = expected[Result::pre_clip].as<T>(), &out = expected[Result::out].as<T>();
  const std::vector<T>& shown = observed.has(Result::out) ? observed[Result::out].as<T>() : out;
  const std::vector<T>& flags = observed.has(Result::saturated) ? observed[Result::saturated].as<T>() : out;
  std::uint64_t low = 0, high = 0, wrong_outs = 0, wrong_flags = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::int64_t raised = pre_clip[i] < out[i] ? 1 : 0, lowered = pre_clip[i] > out[i] ? 1 : 0;
    low += raised;
    high += lowered;
    wrong_outs += shown[i] != out[i] ? 1 : 0;
    wrong_flags += flags[i] != raised + lowered ? 1 : 0;
  }
  tally.saturated_low += low;
  tally.saturated_high += high;
  return wrong == 0 && wrong_outs == 0 && (wrong_flags == 0 || !observed.has(Result::saturated));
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
      ++tally.histogram[histogram_bin(values[i])];
    }
  });
}

}  // namespace bitexact
