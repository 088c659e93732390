#include "tb/report/network_report.hpp"

#include <cmath>

#include "tb/network/run/network_verdict.hpp"
#include "tb/report/run_result.hpp"

namespace bitexact {
namespace {

void fill(reported::Differences& part, const Differences& differences) {
  part = {.outputs = differences.count, .largest = differences.largest};
}

void fill(reported::RuntimeCounts& part, const LayerResult& layer) {
  const auto by = [&](Cause cause) { return layer.changed_by.at(static_cast<int>(cause)); };
  part.compared = layer.runtime.compared;
  part.mismatches = layer.runtime.mismatches;
  part.recipes.assign(layer.recipes.begin(), layer.recipes.end());
  fill(part.changed_by_design, layer.changed);
  part.changed_by_design.by_cause = {.accumulator = by(Cause::accumulator),
                                     .scale = by(Cause::scale),
                                     .rounding = by(Cause::rounding),
                                     .scale_and_rounding = by(Cause::scale_and_rounding),
                                     .overflow = by(Cause::overflow)};
  fill(part.departures, layer.departed);
  part.saturated_pairs = layer.native_changes;
  part.wrapped_sums = layer.wrapped;
}

void fill(reported::Drift& part, const Drift& drift) {
  const bool whole = drift.largest == std::floor(drift.largest) && drift.largest < 0x1p62;
  part = {.outputs = drift.outputs,
          .changed = drift.changed,
          .largest = whole ? Value(static_cast<std::int64_t>(drift.largest)) : Value(drift.largest)};
}

void fill(reported::EndToEnd& part, const EndToEnd& carried) {
  fill(part, carried.finals);
  part.answers = carried.answers.size();
  part.answered_by = carried.answered_by;
  part.top1_changed = carried.top1_changed;
  part.labelled = carried.labelled;
  part.right = carried.right;
  part.right_in_runtime = carried.right_in_runtime;
  if (carried.labelled == 0) return;
  part.accuracy = static_cast<double>(carried.right) / static_cast<double>(carried.labelled);
  part.runtime_accuracy = static_cast<double>(carried.right_in_runtime) / static_cast<double>(carried.labelled);
}

std::vector<std::string> differences_in(const LayerResult& layer) {
  std::vector<std::string> texts;
  for (const auto& [text, cause] : layer.differences) texts.push_back(text);
  return texts;
}

reported::Layer::Checked checked_part(LayerResult::Checked checked) {
  switch (checked) {
    case LayerResult::Checked::sums: return reported::Layer::Checked::sums;
    case LayerResult::Checked::outputs: return reported::Layer::Checked::outputs;
    case LayerResult::Checked::nothing: break;
  }
  return reported::Layer::Checked::nothing;
}

reported::Layer layer_part(const LayerResult& layer) {
  const bool has_peak = layer.peak_macs > 0;
  reported::Layer part{
      .name = layer.name,
      .op = layer.op,
      .key = layer.key,
      .checked = checked_part(layer.checked),
      .macs = layer.macs,
      .cycles = layer.cycles,
      .utilisation = has_peak ? static_cast<double>(layer.macs) / static_cast<double>(layer.peak_macs) : 0,
      .raw = layer.raw,
      .out = layer.out,
      .saturated = {.low = layer.saturated_low, .high = layer.saturated_high},
      .acc_bits_seen = layer.bits_seen,
      .acc_bits_needed = layer.bits_needed,
      .pre_clip = layer.pre_clip,
      .has_peak = has_peak,
      .departure_cause = layer.departure_explained() ? layer.inexact : ""};
  fill(part.runtime, layer);
  if (!layer.obstacles.empty()) part.cannot_express.emplace(layer.obstacles.begin(), layer.obstacles.end());
  if (!layer.differences.empty()) part.differences = differences_in(layer);
  return part;
}

// By the runtime's recipe and in the layers' own types, whatever the design moved them to.
reported::PreClip pre_clip_part(const LayerResult& total) {
  std::map<int, reported::Bin> bins;
  for (const auto& [number, bin] : total.histogram) bins[number] = {.count = bin.count, .clipped = bin.clipped};
  return pre_clip_of(total.pre_clip.value(), total.limits.value(), std::move(bins), {.clipped = 0});
}

reported::NetworkRuntime runtime_part(const Provenance& from, const LayerResult& total) {
  reported::NetworkRuntime part;
  fill(part, total);
  part.name = from.runtime;
  part.version = from.runtime_version;
  part.kernels = from.kernels;
  part.options = from.options;
  if (from.default_outputs > 0) part.default_setup = {.outputs = from.default_outputs, .changed = from.default_changed};
  return part;
}

reported::Sweep sweep_part(const DesignSweep& sweep) {
  using Kept = reported::Sweep::Keep;
  reported::Sweep part{.keep = sweep.keep == Keep::top1 ? Kept::top1 : Kept::outputs, .chosen = sweep.chosen().name()};
  for (const SweepPoint& point : sweep.points) {
    reported::SweepPoint& row = part.points.emplace_back();
    fill(row, point.result);
    row.name = point.name();
    row.settings = point.settings;
    row.holds = sweep.holds(point);
    if (!point.obstacle.empty()) row.cannot_express = point.obstacle;
  }
  return part;
}

void add_network(Report& report, const NetworkResult& result) {
  const Provenance& from = result.provenance;
  const LayerResult total = result.total();
  // So far the report is of the design alone, which has an accumulator only if it forms sums.
  const bool forms_sums = report.accumulator.has_value();
  report.model = from.model;
  report.inputs = from.inputs;
  report.macs = total.macs_checked;
  report.macs_total = total.macs + from.other_macs;
  report.uncounted_operators = from.uncounted_mac_layers();
  report.cycles = total.cycles;
  report.saturated = {.low = total.saturated_low, .high = total.saturated_high};
  // The engine converts even where a layer does not.
  report.pre_clip = total.pre_clip ? std::optional(pre_clip_part(total)) : std::nullopt;
  report.accumulator = {.bits_present = total.bits_present,
                        .bits_needed = total.bits_needed,
                        .bits_seen = total.bits_seen,
                        .holds_for = inputs_covered(from, total.computed_weights)};
  report.runtime = runtime_part(from, total);
  report.layers.emplace();
  for (std::size_t index = 0; index < result.layers.size(); ++index) {
    reported::Layer& layer = report.layers->emplace_back(layer_part(result.layers[index]));
    if (result.end_to_end) fill(layer.carried.emplace(), result.end_to_end->layers.at(index));
  }
  report.not_checked = unchecked_in(from);
  if (result.end_to_end) fill(report.end_to_end.emplace(), *result.end_to_end);
  if (report.failure) {
    report.failure->layer = result.first_wrong.value().layer;
    report.failure->position = result.first_wrong.value().position;
  }
  report.network = {
      .raw = total.raw, .out = total.out, .forms_sums = forms_sums, .beyond_design = beyond_design(result)};
  if (!result.record.finding) report.network.differences = differences_in(total);
}

}  // namespace

std::vector<reported::Unchecked> unchecked_in(const Provenance& provenance) {
  std::vector<reported::Unchecked> operators;
  for (const UncheckedOperator& op : provenance.unchecked)
    operators.push_back({.name = op.name, .op = op.op, .mac_layer = op.is_mac_layer(), .reason = op.reason});
  return operators;
}

Report report_network(const NetworkResult& result, const NetworkOptions& options, const std::string& outputs_file,
                      const std::optional<DesignSweep>& sweep) {
  const Claim claim = claim_of(result, options, sweep);
  RunResult run{.design = result.design.value(),
                .record = result.record,
                .seed = options.run.seed,
                .jobs = options.run.jobs,
                .failure = result.failure,
                .known_doubt = claim.doubt};
  // A sweep looks for arithmetic that is not the runtime's and still serves. Only a broken contract fails such a point.
  if (sweep && sweep->holds(sweep->chosen()) && !result.record.finding) run.failure.reset();

  Report report = report_of(run);
  add_network(report, result);
  report.outputs = outputs_file;
  if (sweep) report.sweep = sweep_part(*sweep);
  if (report.verdict == Verdict::pass) report.reservations = claim.reservations;
  return report;
}

}  // namespace bitexact
