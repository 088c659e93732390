#include "tb/check/checker.hpp"

#include "tb/check/reference.hpp"
#include "tb/formula/operator.hpp"
#include "tb/support/process.hpp"

namespace bitexact {
namespace {

template <class T>
Range range_of(const std::vector<T>& values) {
  T least = values.front(), greatest = least;
  for (const T& value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {least, greatest};
}

// What is the same for a right and a wrong design.
template <class T>
void count_expected(const Results& expected, Tally& tally) {
  if (expected.has(Result::raw)) widen(tally.sums, range_of(expected[Result::raw].as<T>()));
  if (!expected.has(Result::pre_clip)) return;
  const std::vector<T>& pre_clip = expected[Result::pre_clip].as<T>();
  widen(tally.pre_clip, range_of(pre_clip));
  if (!expected.has(Result::out) || expected[Result::out].size() != pre_clip.size()) return;
  const std::vector<T>& out = expected[Result::out].as<T>();
  std::uint64_t low = 0, high = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    low += pre_clip[i] < out[i] ? 1 : 0;
    high += pre_clip[i] > out[i] ? 1 : 0;
  }
  tally.saturated_low += low;
  tally.saturated_high += high;
}

// The lines that the design shows, in the order in which a wrong one is reported.
std::vector<Line> lines_shown(const Contract& contract, const Results& observed) {
  std::vector<Line> lines;
  if (contract.has_keys()) {
    for (const Result result : {Result::raw, Result::out, Result::pre_clip, Result::saturated})
      lines.push_back({.result = result, .axes = {.row = true, .col = true}, .is_raw_stage = result == Result::raw});
  } else {
    lines = contract.formula->lines;
  }
  std::erase_if(lines, [&](const Line& line) { return !observed.has(line.result); });
  return lines;
}

std::uint64_t macs_of(const Batch& batch) {
  const Contract& contract = batch.contract();
  if (contract.has_keys()) return batch.macs();
  std::uint64_t each_term = 0;
  for (const Node& node : contract.formula->nodes)
    each_term += node.axes.k && is_a(node, OpKind::multiply) ? contract.width(node.axes) : 0;
  return each_term * batch.first_term.back();
}

}  // namespace

std::optional<Mismatch> Checker::compare(const Batch& batch, const Results& observed, Tally& tally) {
  const double start = seconds_now();
  const Contract& contract = batch.contract();
  const std::vector<Line> lines = lines_shown(contract, observed);
  for (const Line& line : lines) {
    if (observed[line.result].size() != batch.size() * contract.width(line.axes))
      throw std::logic_error("the results do not match the batch");
  }
  expected_.clear(batch.host());
  has_flag_ = contract.has_keys();
  evaluate_lines(batch, observed, expected_);
  if (observed.has(Result::saturated)) expect_saturated();
  reference_seconds += seconds_now() - start;
  if (batch.size() == 0) return std::nullopt;

  tally.cases += batch.size();
  tally.macs += macs_of(batch);
  // A stage counts each lane once, however many of its lines are observed.
  const auto unsettled = static_cast<std::size_t>(std::ranges::count(unsettled_cases(batch), true));
  std::uint64_t raw = 0, out = 0;
  for (const Line& line : lines) {
    const std::size_t cases = batch.size() - (unsettled > 0 && has_history(*contract.formula, line) ? unsettled : 0);
    std::uint64_t& count = line.is_raw_stage ? raw : out;
    count = std::max<std::uint64_t>(count, cases * contract.width(line.axes));
  }
  tally.raw.compared += raw;
  tally.out.compared += out;
  const bool same = with_host(batch.host(), [&]<class T>() {
    count_expected<T>(expected_, tally);
    return std::ranges::all_of(expected_.all(), [&](Result result) {
      return !observed.has(result) || observed[result].as<T>() == expected_[result].as<T>();
    });
  });
  return same ? std::nullopt : locate(batch, observed, tally);
}

void Checker::expect_saturated() {
  if (!has_flag_ || !expected_.has(Result::out)) return;
  with_host(expected_[Result::out].host(), [&]<class T>() {
    const std::vector<T>& pre_clip = expected_[Result::pre_clip].as<T>();
    const std::vector<T>& out = expected_[Result::out].as<T>();
    std::vector<T>& flags = expected_.observe(Result::saturated).as<T>();
    flags.resize(out.size());
    for (std::size_t i = 0; i < out.size(); ++i) flags[i] = pre_clip[i] != out[i] ? 1 : 0;
  });
}

std::optional<Mismatch> Checker::locate(const Batch& batch, const Results& observed, Tally& tally) {
  expect_saturated();
  const Contract& contract = batch.contract();
  const std::size_t lanes = contract.lanes();
  std::vector<bool> wrong_raw(batch.size() * lanes), wrong_out(batch.size() * lanes);
  std::optional<Mismatch> first;
  for (const Line& line : lines_shown(contract, observed)) {
    const std::size_t width = contract.width(line.axes), cols = line.axes.col ? contract.cols : 1;
    with_host(batch.host(), [&]<class T>() {
      const std::vector<T>& got = observed[line.result].as<T>();
      const std::vector<T>& wanted = expected_[line.result].as<T>();
      for (std::size_t i = 0; i < got.size(); ++i) {
        if (got[i] == wanted[i]) continue;
        const std::size_t index = i / width, row = i % width / cols, col = i % cols;
        (line.is_raw_stage ? wrong_raw : wrong_out)[index * lanes + row * contract.cols + col] = true;
        if (first) continue;
        first = {.index = index,
                 .row = static_cast<int>(row),
                 .col = static_cast<int>(col),
                 .result = line.result,
                 .expected = wanted[i],
                 .got = got[i],
                 .is_raw_stage = line.is_raw_stage};
      }
    });
  }
  tally.lane_mismatches.resize(lanes);
  for (std::size_t i = 0; i < wrong_raw.size(); ++i) {
    tally.raw.mismatches += wrong_raw[i] ? 1 : 0;
    tally.out.mismatches += wrong_out[i] ? 1 : 0;
    tally.lane_mismatches[i % lanes] += wrong_raw[i] || wrong_out[i] ? 1 : 0;
  }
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
