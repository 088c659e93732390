#include "tb/network/run/network_value.hpp"

#include <cmath>

#include "tb/network/run/network_verdict.hpp"

namespace bitexact {
namespace {

Value differences_value(const Differences& differences) {
  return Value::table({{"outputs", differences.count}, {"largest", differences.largest}});
}

Value runtime_value(const LayerResult& layer) {
  Value value = stage_value(layer.runtime);
  value.set("recipes", Value::list_of(layer.recipes));
  Value by_cause = Value::table();
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
    by_cause.set(cause_names.at(cause), layer.changed_by.at(cause));
  value.set("changed_by_design", differences_value(layer.changed)).set("by_cause", by_cause);
  value.set("departures", differences_value(layer.departed));
  value.set("saturated_pairs", layer.native_changes);
  value.set("wrapped_sums", layer.wrapped);
  return value;
}

Value saturated_value(const LayerResult& layer) {
  return Value::table({{"low", layer.saturated_low}, {"high", layer.saturated_high}});
}

Value layer_value(const LayerResult& layer) {
  constexpr std::array<const char*, 3> checked_names{"nothing", "sums", "outputs"};
  Value value = Value::table({{"name", layer.name},
                              {"op", layer.op},
                              {"key", layer.key},
                              {"checked", checked_names.at(static_cast<int>(layer.checked))},
                              {"macs", layer.macs},
                              {"cycles", layer.cycles},
                              {"utilisation", utilisation(layer)},
                              {"raw", stage_value(layer.raw)},
                              {"out", stage_value(layer.out)},
                              {"runtime", runtime_value(layer)},
                              {"saturated", saturated_value(layer)},
                              {"acc_bits_seen", layer.bits_seen},
                              {"acc_bits_needed", layer.bits_needed}});
  if (layer.pre_clip) value.set("pre_clip", Value::table({{"min", layer.pre_clip->min}, {"max", layer.pre_clip->max}}));
  if (!layer.obstacles.empty()) value.set("cannot_express", Value::list_of(layer.obstacles));
  Value differences = Value::list();
  for (const auto& [text, cause] : layer.differences) differences.push_back(text);
  if (!layer.differences.empty()) value.set("differences", differences);
  return value;
}

// By the runtime's recipe and in the layers' own types, whatever the design moved them to.
Value pre_clip_value(const LayerResult& total) {
  const Range& limits = total.limits.value();
  std::map<int, PreClipBin> bins = total.histogram;
  bins.try_emplace(histogram_bin(limits.min));
  bins.try_emplace(histogram_bin(limits.max));
  Value list = Value::list();
  for (int bin = bins.begin()->first; bin <= bins.rbegin()->first; ++bin) {
    const Range span = histogram_span(bin);
    list.push_back(Value::table(
        {{"from", span.min}, {"to", span.max}, {"count", bins[bin].count}, {"clipped", bins[bin].clipped}}));
  }
  return Value::table({{"min", total.pre_clip.value().min},
                       {"max", total.pre_clip.value().max},
                       {"low_limit", limits.min},
                       {"high_limit", limits.max},
                       {"histogram", list}});
}

Value drift_value(const Drift& drift) {
  const bool whole = drift.largest == std::floor(drift.largest) && drift.largest < 0x1p62;
  return Value::table({{"outputs", drift.outputs},
                       {"changed", drift.changed},
                       {"largest", whole ? Value(static_cast<std::int64_t>(drift.largest)) : Value(drift.largest)}});
}

Value end_to_end_value(const EndToEnd& carried) {
  Value value = drift_value(carried.finals);
  value.set("answers", carried.answers.size());
  if (!carried.answered_by.empty()) value.set("answered_by", carried.answered_by);
  value.set("top1_changed", carried.top1_changed);
  if (carried.labelled > 0) {
    const auto share = [&](std::uint64_t right) {
      return static_cast<double>(right) / static_cast<double>(carried.labelled);
    };
    value.set("accuracy", share(carried.right));
    value.set("runtime_accuracy", share(carried.right_in_runtime));
  }
  return value;
}

}  // namespace

double utilisation(const LayerResult& layer) {
  return layer.peak_macs > 0 ? static_cast<double>(layer.macs) / static_cast<double>(layer.peak_macs) : 0;
}

Value unchecked_value(const Provenance& provenance) {
  Value list = Value::list();
  for (const UncheckedOperator& op : provenance.unchecked) {
    list.push_back(
        Value::table({{"name", op.name}, {"op", op.op}, {"mac_layer", op.is_mac_layer()}, {"reason", op.reason}}));
  }
  return list;
}

Value network_value(const NetworkResult& result, const RunResult& run) {
  const Provenance& from = result.provenance;
  const LayerResult total = result.total();
  Value value = result_value(run);
  value.set("model", from.model);
  value.set("inputs", Value::list_of(from.inputs));
  value.set("macs", total.macs_checked);
  value.set("macs_total", total.macs + from.other_macs);
  value.set("uncounted_operators", from.uncounted_mac_layers());
  value.set("cycles", total.cycles);
  value.set("saturated", saturated_value(total));
  if (total.pre_clip) value.set("pre_clip", pre_clip_value(total));
  value.set("accumulator", Value::table({{"bits_present", total.bits_present},
                                         {"bits_needed", total.bits_needed},
                                         {"bits_seen", total.bits_seen},
                                         {"holds_for", inputs_covered(from, total.computed_weights)}}));
  Value& runtime = value.set("runtime", runtime_value(total));
  runtime.set("name", from.runtime);
  runtime.set("version", from.runtime_version);
  runtime.set("kernels", from.kernels);
  runtime.set("options", from.options);
  if (from.default_outputs > 0)
    runtime.set("default_setup", Value::table({{"outputs", from.default_outputs}, {"changed", from.default_changed}}));
  Value layers = Value::list();
  for (std::size_t index = 0; index < result.layers.size(); ++index) {
    Value layer = layer_value(result.layers[index]);
    if (result.end_to_end) layer.set("carried", drift_value(result.end_to_end->layers.at(index)));
    layers.push_back(layer);
  }
  value.set("layers", layers);
  value.set("not_checked", unchecked_value(from));
  if (result.end_to_end) value.set("end_to_end", end_to_end_value(*result.end_to_end));
  if (run.failure) {
    const FirstWrong& first = result.first_wrong.value();
    Value failure = value.at("failure");
    failure.set("layer", first.layer);
    if (!first.position.empty()) failure.set("position", first.position);
    value.set("failure", failure);
  }
  return value;
}

Value sweep_value(const DesignSweep& sweep) {
  Value points = Value::list();
  for (const SweepPoint& point : sweep.points) {
    Value value = end_to_end_value(point.result);
    value.set("name", point.name());
    value.set("settings", Value::list_of(point.settings));
    value.set("holds", sweep.holds(point));
    if (!point.obstacle.empty()) value.set("cannot_express", point.obstacle);
    points.push_back(value);
  }
  return Value::table(
      {{"keep", sweep.keep == Keep::top1 ? "top1" : "outputs"}, {"chosen", sweep.chosen().name()}, {"points", points}});
}

}  // namespace bitexact
