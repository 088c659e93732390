#include "tb/network/run/network_text.hpp"

#include "tb/network/run/network_value.hpp"
#include "tb/network/run/network_verdict.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_name = 36, most_names_shown = 3;

// Never 100% unless it is all, and never 0% unless it is none.
std::string percentage(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || part >= whole) return part == 0 ? "0%" : "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.1 ? "under 0.1%" : fmt::format("{:.1f}%", std::min(share, 99.9));
}

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{} of {} ({})", grouped(part), grouped(whole), percentage(part, whole));
}

std::string layer_table(const NetworkResult& result) {
  std::vector<std::vector<std::string>> rows{
      {"", "", "", "array", "wrong", "wrong", "not as", "saturated", "", "before", "", "bits", ""},
      {"layer", "MACs", "cycles", "use", "sums", "outputs", "runtime", "low", "high", "clip: min", "max", "seen",
       "needed"}};
  const auto wrong = [](const StageCount& count) { return count.compared == 0 ? "-" : grouped(count.mismatches); };
  for (const LayerResult& layer : result.layers) {
    rows.push_back({short_name(layer.name), grouped(layer.macs), layer.cycles > 0 ? grouped(layer.cycles) : "-",
                    layer.peak_macs > 0 ? fmt::format("{:.0f}%", 100 * utilisation(layer)) : "-", wrong(layer.raw),
                    wrong(layer.out), wrong(layer.runtime), grouped(layer.saturated_low), grouped(layer.saturated_high),
                    layer.pre_clip ? layer.pre_clip->min.str() : "-", layer.pre_clip ? layer.pre_clip->max.str() : "-",
                    std::to_string(layer.bits_seen), std::to_string(layer.bits_needed)});
  }
  if (!result.end_to_end) return table_text(rows);
  rows[0].emplace_back("carried:");
  rows[1].emplace_back("changed");
  for (std::size_t index = 0; index < result.layers.size(); ++index) {
    const Drift& drift = result.end_to_end->layers.at(index);
    rows[index + 2].push_back(percentage(drift.changed, drift.outputs));
  }
  return table_text(rows);
}

std::string some_of(const std::vector<std::string>& names) {
  const std::size_t shown_names = std::min(names.size(), most_names_shown);
  return join(std::span(names).first(shown_names)) +
         (names.size() > shown_names ? fmt::format(" and {} more", names.size() - shown_names) : "");
}

std::string provenance_lines(const Provenance& from, const LayerResult& total) {
  std::string text =
      summary_line("captured by", fmt::format("{} {}, {} kernels{}", from.runtime, from.runtime_version, from.kernels,
                                              total.recipes.empty() ? "" : ", recipe " + join(total.recipes, " and ")));
  if (!from.options.empty()) {
    const std::string effect = from.default_outputs == 0 ? "not compared with its default set-up"
                                                         : fmt::format("{} of {} differ from its default set-up's",
                                                                       grouped(from.default_changed),
                                                                       counted(from.default_outputs, "final output"));
    text += summary_line("options", fmt::format("{}; {}", from.options, effect));
  }
  return text + summary_line("input", some_of(from.inputs));
}

std::string macs_line(const Provenance& from, const LayerResult& total) {
  const std::uint64_t all = total.macs + from.other_macs;
  const std::size_t uncounted = from.uncounted_mac_layers();
  const std::string counts = fmt::format("{} of {}", grouped(total.macs_checked), grouped(all));
  if (uncounted == 0)
    return summary_line("MACs", fmt::format("{} checked: {}", percentage(total.macs_checked, all), counts));
  return summary_line("MACs", fmt::format("at most {} checked: {}, and an unknown number in {}",
                                          percentage(total.macs_checked, all), counts, counted(uncounted, "operator")));
}

std::string runtime_lines(const NetworkResult& result, const LayerResult& total) {
  const auto amount = [](const Differences& differences) {
    return fmt::format("{}, by at most {}", counted(differences.count, "output"), differences.largest);
  };
  const StageCount& count = total.runtime;
  std::string text = summary_line(
      "runtime", count.compared == 0
                     ? "not compared: the design gives no layer's outputs"
                     : fmt::format("{} compared, {} different", grouped(count.compared), grouped(count.mismatches)));
  if (!total.differences.empty() && !result.record.finding) {
    const std::string effect = total.changed.count == 0 ? "no output here" : amount(total.changed);
    std::vector<std::string> differences;
    differences.reserve(total.differences.size());
    for (const auto& [difference, cause] : total.differences) differences.push_back(difference);
    text += summary_line("design", fmt::format("{}; layer by layer, it changes {}", join(differences, "; "), effect));
  }
  for (const LayerResult& layer : result.layers) {
    if (layer.wrapped > 0) {
      text += summary_line(
          "int32 wrap", fmt::format("{}: the runtime's own accumulator wraps in {}, and its outputs follow from that",
                                    layer.name, counted(layer.wrapped, "sum")));
    }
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

std::string accumulator_line(const NetworkResult& result, const LayerResult& total) {
  return summary_line(result.design.value().contract.multiplies ? "accumulator" : "sums taken",
                      fmt::format("{} bits present, {} needed for {}, {} seen", total.bits_present, total.bits_needed,
                                  inputs_covered(result.provenance, total.computed_weights), total.bits_seen));
}

std::string end_to_end_lines(const EndToEnd& carried) {
  const Drift& finals = carried.finals;
  std::string text = summary_line(
      "end to end", fmt::format("final outputs changed: {}{}", share_text(finals.changed, finals.outputs),
                                finals.changed == 0 ? "" : fmt::format(", by at most {:.6g}", finals.largest)));
  if (const std::size_t answers = carried.answers.size(); answers > 0) {
    const std::string source =
        carried.answered_by.empty() ? "" : ", in the output " + printable_name(carried.answered_by);
    text += summary_line("top-1", "as in the runtime: " + share_text(answers - carried.top1_changed, answers) + source);
  }
  if (carried.labelled > 0) {
    text += summary_line("accuracy", fmt::format("{}; the runtime's is {}", share_text(carried.right, carried.labelled),
                                                 percentage(carried.right_in_runtime, carried.labelled)));
  }
  return text;
}

std::string limits_lines(const NetworkResult& result) {
  const std::string beyond = beyond_design(result);
  std::string text = beyond.empty() ? "" : summary_line("limits", beyond + ":");
  for (const LayerResult& layer : result.layers) {
    if (layer.obstacles.empty()) continue;
    text += summary_line(layer.checked == LayerResult::Checked::sums ? "sums only" : "not run",
                         fmt::format("{}: {}", layer.name, join(layer.obstacles, "; ")));
  }
  return text;
}

}  // namespace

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

std::string short_name(const std::string& name) {
  return name.size() > longest_name ? "..." + name.substr(name.size() - longest_name + 3) : name;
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
  std::string text = kinds.empty() ? "" : summary_line("no MACs in", join(kinds));
  for (const auto& [reason, names] : mac_layers) text += summary_line("not checked", some_of(names) + ": " + reason);
  return text;
}

std::string network_text(const NetworkResult& result, const RunResult& run, const std::string& outputs_file) {
  const Provenance& from = result.provenance;
  const LayerResult total = result.total();
  std::string text = fmt::format("{} on {}\n", from.model, run.design.netlist.top) + provenance_lines(from, total);
  if (!result.layers.empty()) {
    text += "\n" + layer_table(result) + "\n";
    text += macs_line(from, total);
    text += summary_line("raw sums", stage_text(total.raw, total.raw.compared > 0));
    text += summary_line("outputs", stage_text(total.out, total.out.compared > 0));
    text += runtime_lines(result, total);
    text += accumulator_line(result, total);
    if (result.end_to_end && result.end_to_end->finals.outputs > 0) text += end_to_end_lines(*result.end_to_end);
    text += summary_line("time", fmt::format("{:.2f} s ({})", result.record.seconds, counted(run.jobs, "job")));
    text += summary_line("written", outputs_file, false);
  } else if (from.unchecked_mac_layers() > 0) {
    text += macs_line(from, total);
  }
  text += unchecked_lines(from) + limits_lines(result);
  for (const std::string& note : result.record.notes) text += summary_line("note", note);
  return text;
}

std::string sweep_text(const DesignSweep& sweep) {
  const SweepPoint& chosen = sweep.chosen();
  std::vector<std::vector<std::string>> rows{{"", "final outputs", "", "top-1", "", ""},
                                             {"point", "changed", "by at most", "changed", "accuracy", ""}};
  std::string obstacles;
  for (const SweepPoint& point : sweep.points) {
    const EndToEnd& carried = point.result;
    if (!point.obstacle.empty()) {
      rows.push_back({point.name(), "-", "-", "-", "-", ""});
      obstacles += summary_line("not run", fmt::format("{} cannot express {}", point.name(), point.obstacle));
      continue;
    }
    rows.push_back({point.name(), share_text(carried.finals.changed, carried.finals.outputs),
                    fmt::format("{:.6g}", carried.finals.largest),
                    carried.answers.empty() ? "-" : share_text(carried.top1_changed, carried.answers.size()),
                    carried.labelled > 0 ? percentage(carried.right, carried.labelled) : "-",
                    sweep.holds(point) ? "holds" : ""});
  }
  const std::string kept = sweep.keep == Keep::top1 ? "top-1 answer" : "final output";
  const std::string choice = sweep.holds(chosen) ? fmt::format("the narrowest point that keeps every {}", kept)
                                                 : fmt::format("no point keeps every {}, and this comes nearest", kept);
  return fmt::format("{}, end to end in the golden reference\n\n{}\n{}{}\n", counted(sweep.points.size(), "point"),
                     table_text(rows), obstacles,
                     summary_line("chosen", fmt::format("{}: {}. On the RTL:", chosen.name(), choice)));
}

}  // namespace bitexact
