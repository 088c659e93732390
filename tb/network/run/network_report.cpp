#include "tb/network/run/network_report.hpp"

namespace bitexact {
namespace {

using Checked = LayerResult::Checked;

constexpr std::size_t longest_name = 36, most_names_shown = 3;

// The sum over the layers.
LayerResult total_of(const std::vector<LayerResult>& layers) {
  LayerResult total;
  for (const LayerResult& layer : layers) {
    total.differences.insert(layer.differences.begin(), layer.differences.end());
    total.recipes.insert(layer.recipes.begin(), layer.recipes.end());
    if (layer.runtime.compared > 0) total.macs += layer.macs;
    for (const auto count : {&LayerResult::outputs, &LayerResult::cycles, &LayerResult::native_changes,
                             &LayerResult::saturated_low, &LayerResult::saturated_high}) {
      total.*count += layer.*count;
    }
    for (const auto stage : {&LayerResult::raw, &LayerResult::out, &LayerResult::runtime}) total.*stage += layer.*stage;
    for (const auto bits : {&LayerResult::bits_seen, &LayerResult::bits_needed, &LayerResult::bits_present}) {
      total.*bits = std::max(total.*bits, layer.*bits);
    }
    total.peak_macs += layer.peak_macs;
    total.changed.add(layer.changed);
    total.departed.add(layer.departed);
    widen(total.pre_clip, layer.pre_clip);
  }
  return total;
}

double utilisation(const LayerResult& layer) {
  return layer.peak_macs > 0 ? static_cast<double>(layer.macs) / layer.peak_macs : 0;
}

// Empty if the design takes every layer.
std::string beyond_design(const NetworkResult& result) {
  const auto count = std::ranges::count_if(result.layers, [](const auto& layer) { return !layer.obstacles.empty(); });
  return count == 0 ? ""
                    : fmt::format("the design cannot express {} of {}", count, counted(result.layers.size(), "layer"));
}

// Empty if every MAC layer was captured.
std::string left_out(const NetworkResult& result) {
  const std::size_t count = result.provenance.unchecked_mac_layers();
  return count == 0
             ? ""
             : fmt::format("{} of {} cannot be checked", count, counted(count + result.layers.size(), "MAC layer"));
}

std::string doubt_of(const NetworkResult& result, bool allow_unchecked) {
  if (result.layers.empty()) return why_no_layers(result.provenance);
  if (std::string beyond = beyond_design(result); !beyond.empty()) return beyond;
  const auto departing = std::ranges::find_if_not(result.layers, &LayerResult::departure_explained);
  if (departing != result.layers.end()) {
    return fmt::format("the RTL equals the reference, but {} departs from its own recipe, first in layer {}",
                       result.provenance.runtime, departing->name);
  }
  const std::string rest = left_out(result);
  return rest.empty() || allow_unchecked ? "" : rest + "; the others are right, and --allow-unchecked lets that pass";
}

Value differences_value(const Differences& differences) {
  return Value::table({{"outputs", differences.count}, {"largest", differences.largest}});
}

Value runtime_value(const LayerResult& layer) {
  Value value = stage_value(layer.runtime);
  value.set("recipes", Value::list_of(layer.recipes));
  value.set("changed_by_design", differences_value(layer.changed));
  value.set("departures", differences_value(layer.departed));
  value.set("saturated_pairs", layer.native_changes);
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
  if (!layer.differences.empty()) value.set("differences", Value::list_of(layer.differences));
  return value;
}

Value network_value(const NetworkResult& result, const LayerResult& total, const RunResult& run) {
  const Provenance& from = result.provenance;
  Value value = result_value(run);
  value.set("model", from.model);
  value.set("inputs", Value::list_of(from.inputs));
  value.set("macs", total.macs);
  value.set("cycles", total.cycles);
  value.set("saturated", saturated_value(total));
  value.set("accumulator", Value::table({{"bits_present", total.bits_present},
                                         {"bits_needed", total.bits_needed},
                                         {"bits_seen", total.bits_seen}}));
  Value& runtime = value.set("runtime", runtime_value(total));
  runtime.set("name", from.runtime);
  runtime.set("version", from.runtime_version);
  runtime.set("kernels", from.kernels);
  Value layers = Value::list();
  for (const LayerResult& layer : result.layers) layers.push_back(layer_value(layer));
  value.set("layers", layers);
  value.set("not_checked", unchecked_value(from));
  if (result.failure) {
    Value failure = value.at("failure");
    failure.set("layer", result.failed_layer);
    if (!result.failed_position.empty()) failure.set("position", result.failed_position);
    value.set("failure", failure);
  }
  return value;
}

std::string layer_table(const NetworkResult& result) {
  std::vector<std::vector<std::string>> rows{
      {"", "", "", "array", "wrong", "wrong", "not as", "saturated", "", "before", "", "bits", ""},
      {"layer", "MACs", "cycles", "use", "sums", "outputs", "runtime", "low", "high", "clip: min", "max", "seen",
       "needed"}};
  const auto wrong = [](const StageCount& count) { return count.compared == 0 ? "-" : grouped(count.mismatches); };
  for (const LayerResult& layer : result.layers) {
    const std::size_t cut = layer.name.size() > longest_name ? layer.name.size() - longest_name + 3 : 0;
    rows.push_back({(cut > 0 ? "..." : "") + layer.name.substr(cut), grouped(layer.macs),
                    layer.cycles > 0 ? grouped(layer.cycles) : "-",
                    layer.peak_macs > 0 ? fmt::format("{:.0f}%", 100 * utilisation(layer)) : "-", wrong(layer.raw),
                    wrong(layer.out), wrong(layer.runtime), grouped(layer.saturated_low), grouped(layer.saturated_high),
                    layer.pre_clip ? layer.pre_clip->min.str() : "-", layer.pre_clip ? layer.pre_clip->max.str() : "-",
                    std::to_string(layer.bits_seen), std::to_string(layer.bits_needed)});
  }
  return table_text(rows);
}

std::string some_of(const std::vector<std::string>& names) {
  const std::size_t shown_names = std::min(names.size(), most_names_shown);
  return join(std::span(names).first(shown_names)) +
         (names.size() > shown_names ? fmt::format(" and {} more", names.size() - shown_names) : "");
}

std::string runtime_lines(const NetworkResult& result, const LayerResult& total) {
  const auto amount = [](const Differences& differences) {
    return fmt::format("{}, by at most {}", counted(differences.count, "output"), differences.largest);
  };
  std::string text = summary_line("runtime", fmt::format("{} compared, {} different", grouped(total.runtime.compared),
                                                         grouped(total.runtime.mismatches)));
  if (!total.differences.empty() && !result.record.finding) {
    const std::string effect = total.changed.count == 0 ? "no output here" : amount(total.changed);
    text += summary_line("design", fmt::format("{}, which changes {}", join(total.differences, "; "), effect));
  }
  for (const LayerResult& layer : result.layers) {
    if (layer.departed.count == 0) continue;
    text += summary_line("departure",
                         fmt::format("{}: the runtime, not the RTL, is off its recipe in {}{}", layer.name,
                                     amount(layer.departed), layer.departure_explained() ? "; " + layer.inexact : ""));
  }
  if (total.native_changes > 0) {
    text += summary_line(
        "departure",
        fmt::format("on the capturing CPU, the runtime's kernels for int8 weights saturate pairs of products, "
                    "which changes {}; the RTL is compared with its exact uint8 kernels",
                    counted(total.native_changes, "output")));
  }
  return text;
}

std::string network_summary(const NetworkResult& result, const LayerResult& total, const RunResult& run,
                            const std::string& outputs_file) {
  const Provenance& from = result.provenance;
  std::string text = fmt::format("{} on {}\n", from.model, run.design.netlist.top);
  text +=
      summary_line("captured by", fmt::format("{} {}, {} kernels{}", from.runtime, from.runtime_version, from.kernels,
                                              total.recipes.empty() ? "" : ", recipe " + join(total.recipes, " and ")));
  text += summary_line("input", some_of(from.inputs));
  if (!result.layers.empty()) {
    text += "\n" + layer_table(result) + "\n";
    text += summary_line("raw sums", stage_text(total.raw, total.raw.compared > 0));
    text += summary_line("outputs", stage_text(total.out, total.out.compared > 0));
    text += runtime_lines(result, total);
    text += summary_line("accumulator", fmt::format("{} bits present, {} needed for any input, {} seen",
                                                    total.bits_present, total.bits_needed, total.bits_seen));
    text += summary_line("speed", fmt::format("{} MACs checked in {:.2f} s ({})", grouped(total.macs),
                                              result.record.seconds, counted(run.jobs, "job")));
    text += summary_line("written", outputs_file, false);
  }
  text += unchecked_lines(from);
  if (const std::string beyond = beyond_design(result); !beyond.empty()) text += summary_line("limits", beyond + ":");
  for (const LayerResult& layer : result.layers) {
    if (layer.obstacles.empty()) continue;
    text += summary_line(layer.checked == Checked::sums ? "sums only" : "not run",
                         fmt::format("{}: {}", layer.name, join(layer.obstacles, "; ")));
  }
  const std::string rest = left_out(result);
  return text + (run.verdict() == Verdict::pass && !rest.empty() ? "PASS, but " + rest + "\n" : verdict_summary(run));
}

}  // namespace

Value unchecked_value(const Provenance& provenance) {
  Value list = Value::list();
  for (const UncheckedOperator& op : provenance.unchecked) {
    list.push_back(
        Value::table({{"name", op.name}, {"op", op.op}, {"mac_layer", op.is_mac_layer()}, {"reason", op.reason}}));
  }
  return list;
}

std::string unchecked_lines(const Provenance& provenance) {
  std::map<std::string, std::size_t> others;
  std::map<std::string, std::vector<std::string>> mac_layers;  // By reason.
  for (const UncheckedOperator& op : provenance.unchecked) {
    if (!op.is_mac_layer()) {
      ++others[op.op];
    } else {
      mac_layers[op.reason].push_back(op.name);
    }
  }
  std::vector<std::string> kinds;
  kinds.reserve(others.size());
  for (const auto& [op, count] : others) kinds.push_back(count > 1 ? fmt::format("{} ({})", op, count) : op);
  std::string text = kinds.empty() ? "" : summary_line("not checked", join(kinds));
  for (const auto& [reason, names] : mac_layers) text += summary_line("not checked", some_of(names) + ": " + reason);
  return text;
}

std::string why_no_layers(const Provenance& provenance) {
  const auto layer = std::ranges::find_if(provenance.unchecked, &UncheckedOperator::is_mac_layer);
  if (layer == provenance.unchecked.end()) return "the model has no convolution or matrix product to check";
  const bool in_float = layer->reason.find("float") != std::string::npos;
  return in_float ? "the model's MAC layers run in float; quantize it to integers, activations included"
                  : "none of the model's MAC layers can be checked";
}

std::string table_text(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line = row[0] + std::string(widths[0] - row[0].size(), ' ');
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("  {:>{}}", row[column], widths[column]);
    text += "  " + line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

NetworkReport report_network(const NetworkResult& result, const NetworkOptions& options,
                             const std::string& outputs_file) {
  const LayerResult total = total_of(result.layers);
  const RunResult run{.design = *result.design,
                      .record = result.record,
                      .seed = options.run.seed,
                      .jobs = options.run.jobs,
                      .failure = result.failure,
                      .known_doubt = doubt_of(result, options.allow_unchecked)};
  Value value = network_value(result, total, run);
  value.set("outputs", outputs_file);
  return {run.verdict(), std::move(value), network_summary(result, total, run, outputs_file)};
}

}  // namespace bitexact
