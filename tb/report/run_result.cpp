#include "tb/report/run_result.hpp"

#include "tb/design/description.hpp"

namespace bitexact {
namespace {

reported::Coverage coverage_of(const std::vector<GoalResult>& goals) {
  using Status = GoalResult::Status;
  const auto count = [&](Status status) -> std::uint64_t {
    return std::ranges::count(goals, status, &GoalResult::status);
  };
  return {.hit = count(Status::hit),
          .unreachable = count(Status::unreachable),
          .missed = count(Status::missed),
          .goals = goals};
}

// The values that histogram_bin() puts in this bin.
Range histogram_span(int bin) {
  const Wide inner = bin == 0 ? 0 : power_of_two(std::abs(bin) - 1);
  const Wide outer = power_of_two(std::abs(bin)) - 1;
  return bin < 0 ? Range{-outer, -inner} : Range{inner, outer};
}

reported::Accumulator accumulator_of(const Format& present, const Range& needed, const std::optional<Range>& seen) {
  const auto bits = [&](const Range& sums) {
    return present.is_signed ? sums.signed_bits() : Format::narrowest_for(sums).bits;
  };
  return {.bits_present = present.bits, .bits_needed = bits(needed), .bits_seen = seen ? bits(*seen) : 0};
}

Failure completed(Failure failure, const Contract& contract, const Tally& tally) {
  if (!failure.case_file.empty()) failure.replay = "bitexact replay " + shell_word(failure.case_file);
  if (!tally.lane_mismatches.empty()) {
    failure.lanes = LaneMap{.rows = static_cast<std::size_t>(contract.rows),
                            .cols = static_cast<std::size_t>(contract.cols),
                            .mismatches = tally.lane_mismatches};
  }
  return failure;
}

std::optional<reported::StageLines> stage_lines(const Design& design, bool of_raw) {
  const Formula& formula = *design.contract.formula;
  reported::StageLines lines;
  bool has_lines = false;
  for (const Line& line : formula.lines) {
    if (line.is_raw_stage != of_raw || line.axes.k) continue;
    has_lines = true;
    const bool is_bound = design.binding.find(line.result) != nullptr;
    lines.is_observed |= is_bound;
    if (!is_bound && line.result <= Result::saturated) lines.unseen.emplace_back(line.name);
  }
  // A raw sum that is an input is worth no line.
  const bool is_input =
      of_raw && has_lines && formula[formula[formula.find(Result::raw)->node].operands[0]].operands.empty();
  if (!has_lines || (is_input && !lines.is_observed)) return std::nullopt;
  return lines;
}

void judge(const RunResult& result, Report& report) {
  const RunRecord& record = result.record;
  if (result.failure || record.finding || record.tally.mismatches() > 0) {
    report.verdict = Verdict::fail;
    return;
  }
  report.reason = result.known_doubt.empty() ? doubt_about(record, result.allow_skipped_vectors) : result.known_doubt;
  report.verdict = report.reason.empty() ? Verdict::pass : Verdict::inconclusive;
}

}  // namespace

reported::PreClip pre_clip_of(const Range& seen, const Range& limits, std::map<int, reported::Bin> bins,
                              const reported::Bin& empty) {
  reported::PreClip pre_clip{.min = seen.min, .max = seen.max, .low_limit = limits.min, .high_limit = limits.max};
  bins.try_emplace(histogram_bin(limits.min), empty);
  bins.try_emplace(histogram_bin(limits.max), empty);
  for (int number = bins.begin()->first; number <= bins.rbegin()->first; ++number) {
    reported::Bin& bin = pre_clip.histogram.emplace_back(bins.contains(number) ? bins[number] : empty);
    const Range span = histogram_span(number);
    bin.from = span.min;
    bin.to = span.max;
  }
  return pre_clip;
}

Report report_of(const RunResult& result) {
  const Design& design = result.design;
  const RunRecord& record = result.record;
  const Tally& tally = record.tally;
  const Host host = host_for(design);
  const Declared declared = declared_by(design.contract, host);
  Report report{
      .design = design.netlist.top,
      .sources = design.netlist.content_digest,
      .contract = describe(design.contract),
      .seed = result.seed,
      .cases = tally.cases,
      .macs = tally.macs,
      .cycles = record.activity.cycles,
      .run_seconds = record.seconds,
      .raw = tally.raw,
      .out = tally.out,
      .saturated = {.low = tally.saturated_low, .high = tally.saturated_high},
      .stimulus = {.directed = record.directed_cases,
                   .random = record.random_cases,
                   .swept = record.sweep,
                   .long_run = record.long_run,
                   .power_ups = record.activity.power_ups,
                   .resets_in_flight = record.activity.resets_in_flight},
      .reference = {.sums = std::string(declared.sum_integer), .conversions = std::string(name_of(host))},
      .profile = record.profile,
      .notes = record.notes,
      .wave = result.wave_file,
      .lcov = result.lcov_file,
      .circumstances = {.jobs = result.jobs,
                        .has_reset = design.binding.reset.has_value(),
                        .has_keys = design.contract.has_keys(),
                        .raw = stage_lines(design, /*of_raw=*/true),
                        .out = stage_lines(design, /*of_raw=*/false),
                        .before_clip = tally.pre_clip},
  };
  judge(result, report);
  if (declared.accumulator) report.accumulator = accumulator_of(*declared.accumulator, declared.sums, tally.sums);
  if (tally.pre_clip && declared.out) {
    std::map<int, reported::Bin> bins;
    for (const auto& [number, count] : tally.histogram) bins[number].count = count;
    report.pre_clip = pre_clip_of(*tally.pre_clip, *declared.out, std::move(bins), {});
  }
  if (const auto& vectors = record.vectors) {
    report.vectors = {.rows = vectors->rows,
                      .driven = vectors->driven,
                      .skipped = vectors->rows - vectors->driven,
                      .mismatches = vectors->mismatches};
  }
  if (result.failure) report.failure = completed(*result.failure, design.contract, tally);
  if (!record.goals.empty()) report.coverage = coverage_of(record.goals);
  return report;
}

}  // namespace bitexact
