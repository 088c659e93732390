#include "tb/report/run_result.hpp"

#include <map>

namespace bitexact {
namespace {

using Status = GoalResult::Status;

Value coverage_value(const std::vector<GoalResult>& goals) {
  constexpr std::array<const char*, 3> names{"hit", "unreachable", "missed"};
  Value value = Value::table(), list = Value::list();
  for (const Status status : {Status::hit, Status::unreachable, Status::missed}) {
    value.set(names.at(static_cast<int>(status)), std::ranges::count(goals, status, &GoalResult::status));
  }
  for (const GoalResult& goal : goals) {
    list.push_back(Value::table(
        {{"name", goal.name}, {"status", names.at(static_cast<int>(goal.status))}, {"reason", goal.reason}}));
  }
  value.set("goals", list);
  return value;
}

Value pre_clip_value(const Range& seen, const Tally& tally, const Range& limits) {
  // Every bin from limit to limit is there, even if empty, so that a chart of them has a true axis.
  std::map<int, std::uint64_t> counts{{histogram_bin(limits.min), 0}, {histogram_bin(limits.max), 0}};
  for (const auto& [bin, count] : tally.histogram) counts[bin] = count;
  for (int bin = counts.begin()->first; bin < counts.rbegin()->first; ++bin) counts.try_emplace(bin);
  Value bins = Value::list();
  for (const auto& [bin, count] : counts) {
    const Range span = histogram_span(bin);
    bins.push_back(Value::table({{"from", span.min}, {"to", span.max}, {"count", count}}));
  }
  return Value::table({{"min", seen.min},
                       {"max", seen.max},
                       {"low_limit", limits.min},
                       {"high_limit", limits.max},
                       {"histogram", bins}});
}

}  // namespace

std::string RunResult::doubt() const {
  if (!known_doubt.empty()) return known_doubt;
  if (!record.doubt.empty()) return record.doubt;
  if (record.tally.raw.compared + record.tally.out.compared == 0) return "nothing was compared";
  if (record.vectors && record.vectors->driven == 0) return "no row of the vectors can be given to this design";
  if (record.vectors && record.vectors->driven < record.vectors->rows && !allow_skipped_vectors) {
    return fmt::format("{} of {} of the vectors cannot be given to this design; --allow-skipped accepts that",
                       grouped(record.vectors->rows - record.vectors->driven), counted(record.vectors->rows, "row"));
  }
  const auto missed = std::ranges::count(record.goals, Status::missed, &GoalResult::status);
  return missed == 0 ? "" : fmt::format("{} missed", counted(missed, "coverage goal"));
}

Verdict RunResult::verdict() const {
  if (failure || record.finding || record.tally.mismatches() > 0) return Verdict::fail;
  return doubt().empty() ? Verdict::pass : Verdict::inconclusive;
}

std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::pass ? "pass" : verdict == Verdict::fail ? "fail" : "inconclusive";
}

int exit_code_of(Verdict verdict) {
  return verdict == Verdict::pass ? exit_pass : verdict == Verdict::fail ? exit_wrong_design : exit_inconclusive;
}

Range histogram_span(int bin) {
  const Wide inner = bin == 0 ? 0 : power_of_two(std::abs(bin) - 1), outer = power_of_two(std::abs(bin)) - 1;
  return bin < 0 ? Range{-outer, -inner} : Range{inner, outer};
}

Value stage_value(const StageCount& count) {
  return Value::table({{"compared", count.compared}, {"mismatches", count.mismatches}});
}

Value result_value(const RunResult& result) {
  const RunRecord& record = result.record;
  const Tally& tally = record.tally;
  const Contract& contract = result.design.contract;
  const Host host = host_for(result.design);
  const Declared declared = declared_by(contract, host);
  Value value = Value::table({
      {"version", 1},
      {"verdict", name_of(result.verdict())},
      {"design", result.design.netlist.top},
      {"sources", result.design.netlist.content_digest},
      {"contract", describe(contract)},
      {"seed", result.seed},
      {"cases", tally.cases},
      {"macs", tally.macs},
      {"cycles", record.activity.cycles},
      {"run_seconds", record.seconds},
      {"raw", stage_value(tally.raw)},
      {"out", stage_value(tally.out)},
      {"saturated", Value::table({{"low", tally.saturated_low}, {"high", tally.saturated_high}})},
      {"stimulus", Value::table({{"directed", record.directed_cases},
                                 {"random", record.random_cases},
                                 {"swept", record.sweep},
                                 {"long_run", record.long_run},
                                 {"power_ups", record.activity.power_ups},
                                 {"resets_in_flight", record.activity.resets_in_flight}})},
      {"reference", Value::table({{"sums", declared.sum_integer}, {"conversions", name_of(host)}})},
      {"profile", Value::table({{"stimulus", record.profile.stimulus},
                                {"packing", record.profile.packing},
                                {"driving", record.profile.driving},
                                {"model", record.profile.model},
                                {"reference", record.profile.reference},
                                {"comparing", record.profile.comparing}})},
  });
  if (result.verdict() == Verdict::inconclusive) value.set("reason", result.doubt());
  if (!record.notes.empty()) value.set("notes", Value::list_of(record.notes));
  if (declared.accumulator) {
    const bool is_signed = declared.accumulator->is_signed;
    const auto bits = [&](const Range& sums) {
      return is_signed ? sums.signed_bits() : Format::narrowest_for(sums).bits;
    };
    value.set("accumulator", Value::table({{"bits_present", declared.accumulator->bits},
                                           {"bits_needed", bits(declared.sums)},
                                           {"bits_seen", tally.sums ? bits(*tally.sums) : 0}}));
  }
  if (tally.pre_clip && declared.out) value.set("pre_clip", pre_clip_value(*tally.pre_clip, tally, *declared.out));
  if (const auto& vectors = record.vectors) {
    value.set("vectors", Value::table({{"rows", vectors->rows},
                                       {"driven", vectors->driven},
                                       {"skipped", vectors->rows - vectors->driven},
                                       {"mismatches", vectors->mismatches}}));
  }
  if (!result.wave_file.empty()) value.set("wave", result.wave_file);
  if (!result.lcov_file.empty()) value.set("lcov", result.lcov_file);
  if (result.failure) {
    Value& failure = value.set("failure", result.failure->to_value());
    if (!tally.lane_mismatches.empty()) {
      failure.set("lanes", Value::table({{"rows", contract.rows},
                                         {"cols", contract.cols},
                                         {"mismatches", Value::list_of(tally.lane_mismatches)}}));
    }
  }
  if (!record.goals.empty()) value.set("coverage", coverage_value(record.goals));
  return value;
}

}  // namespace bitexact
