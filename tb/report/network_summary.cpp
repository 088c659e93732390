#include "tb/report/network_summary.hpp"

#include "tb/network/provenance.hpp"
#include "tb/report/wording.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_name = 36, most_names_shown = 3;

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{} of {} ({})", grouped(part), grouped(whole), percentage(part, whole));
}

std::string layer_table(const Report& report) {
  std::vector<std::vector<std::string>> rows{
      {"", "", "", "array", "wrong", "wrong", "not as", "saturated", "", "before", "", "bits", ""},
      {"layer", "MACs", "cycles", "use", "sums", "outputs", "runtime", "low", "high", "clip: min", "max", "seen",
       "needed"}};
  const auto wrong = [](const StageCount& count) { return count.compared == 0 ? "-" : grouped(count.mismatches); };
  for (const reported::Layer& layer : *report.layers) {
    rows.push_back({short_name(layer.name), grouped(layer.macs), layer.cycles > 0 ? grouped(layer.cycles) : "-",
                    layer.has_peak ? fmt::format("{:.0f}%", 100 * layer.utilisation) : "-", wrong(layer.raw),
                    wrong(layer.out), wrong(layer.runtime), grouped(layer.saturated.low), grouped(layer.saturated.high),
                    layer.pre_clip ? layer.pre_clip->min.str() : "-", layer.pre_clip ? layer.pre_clip->max.str() : "-",
                    std::to_string(layer.acc_bits_seen), std::to_string(layer.acc_bits_needed)});
  }
  if (!report.end_to_end) return table_text(rows);
  rows[0].emplace_back("carried:");
  rows[1].emplace_back("changed");
  for (std::size_t index = 0; index < report.layers->size(); ++index) {
    const reported::Drift& drift = report.layers->at(index).carried.value();
    rows[index + 2].push_back(percentage(drift.changed, drift.outputs));
  }
  return table_text(rows);
}

std::string some_of(const std::vector<std::string>& names) {
  const std::size_t shown_names = std::min(names.size(), most_names_shown);
  return join(std::span(names).first(shown_names)) +
         (names.size() > shown_names ? fmt::format(" and {} more", names.size() - shown_names) : "");
}

std::string provenance_lines(const Report& report) {
  const reported::NetworkRuntime& runtime = report.runtime.value();
  std::string text = summary_line(
      "captured by", fmt::format("{} {}, {} kernels{}", runtime.name, runtime.version, runtime.kernels,
                                 runtime.recipes.empty() ? "" : ", recipe " + join(runtime.recipes, " and ")));
  if (!runtime.options.empty()) {
    const auto& setup = runtime.default_setup;
    const std::string effect = setup ? fmt::format("{} of {} differ from its default set-up's", grouped(setup->changed),
                                                   counted(setup->outputs, "final output"))
                                     : "not compared with its default set-up";
    text += summary_line("options", fmt::format("{}; {}", runtime.options, effect));
  }
  return text + summary_line("input", some_of(report.inputs.value()));
}

std::string macs_line(const Report& report) {
  const std::uint64_t all = report.macs_total.value();
  const std::uint64_t uncounted = report.uncounted_operators.value();
  const std::string counts = fmt::format("{} of {}", grouped(report.macs), grouped(all));
  if (uncounted == 0) return summary_line("MACs", fmt::format("{} checked: {}", percentage(report.macs, all), counts));
  return summary_line("MACs", fmt::format("at most {} checked: {}, and an unknown number in {}",
                                          percentage(report.macs, all), counts, counted(uncounted, "operator")));
}

std::string runtime_lines(const Report& report) {
  const auto amount = [](const reported::Differences& differences) {
    return fmt::format("{}, by at most {}", counted(differences.outputs, "output"), differences.largest);
  };
  const reported::NetworkRuntime& total = report.runtime.value();
  std::string text = summary_line(
      "runtime", total.compared == 0
                     ? "not compared: the design gives no layer's outputs"
                     : fmt::format("{} compared, {} different", grouped(total.compared), grouped(total.mismatches)));
  if (const std::vector<std::string>& differences = report.network.differences; !differences.empty()) {
    const std::string effect =
        total.changed_by_design.outputs == 0 ? "no output here" : amount(total.changed_by_design);
    text += summary_line("design", fmt::format("{}; layer by layer, it changes {}", join(differences, "; "), effect));
  }
  for (const reported::Layer& layer : *report.layers) {
    if (layer.runtime.wrapped_sums > 0) {
      text += summary_line(
          "int32 wrap", fmt::format("{}: the runtime's own accumulator wraps in {}, and its outputs follow from that",
                                    layer.name, counted(layer.runtime.wrapped_sums, "sum")));
    }
    if (layer.runtime.departures.outputs == 0) continue;
    text += summary_line("departure", fmt::format("{}: the runtime, not the RTL, is off its recipe in {}{}", layer.name,
                                                  amount(layer.runtime.departures),
                                                  layer.departure_cause.empty() ? "" : "; " + layer.departure_cause));
  }
  if (total.saturated_pairs > 0) {
    text += summary_line(
        "departure",
        fmt::format("on the capturing CPU, the runtime's kernels for int8 weights saturate pairs of products, "
                    "which changes {}; the RTL is compared with its exact uint8 kernels",
                    counted(total.saturated_pairs, "output")));
  }
  return text;
}

std::string accumulator_line(const Report& report) {
  const reported::Accumulator& acc = report.accumulator.value();
  return summary_line(report.network.forms_sums ? "accumulator" : "sums taken",
                      fmt::format("{} bits present, {} needed for {}, {} seen", acc.bits_present, acc.bits_needed,
                                  acc.holds_for.value(), acc.bits_seen));
}

std::string end_to_end_lines(const reported::EndToEnd& carried) {
  std::string text =
      summary_line("end to end",
                   fmt::format("final outputs changed: {}{}", share_text(carried.changed, carried.outputs),
                               carried.changed == 0 ? "" : fmt::format(", by at most {:.6g}", carried.largest.real())));
  if (const std::uint64_t answers = carried.answers; answers > 0) {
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

std::string limits_lines(const Report& report) {
  const std::string& beyond = report.network.beyond_design;
  std::string text = beyond.empty() ? "" : summary_line("limits", beyond + ":");
  for (const reported::Layer& layer : *report.layers) {
    if (!layer.cannot_express) continue;
    text += summary_line(layer.checked == reported::Layer::Checked::sums ? "sums only" : "not run",
                         fmt::format("{}: {}", layer.name, join(*layer.cannot_express, "; ")));
  }
  return text;
}

std::string sweep_text(const reported::Sweep& sweep) {
  std::vector<std::vector<std::string>> rows{{"", "final outputs", "", "top-1", "", ""},
                                             {"point", "changed", "by at most", "changed", "accuracy", ""}};
  std::string obstacles;
  for (const reported::SweepPoint& point : sweep.points) {
    if (point.cannot_express) {
      rows.push_back({point.name, "-", "-", "-", "-", ""});
      obstacles += summary_line("not run", fmt::format("{} cannot express {}", point.name, *point.cannot_express));
      continue;
    }
    rows.push_back({point.name, share_text(point.changed, point.outputs), fmt::format("{:.6g}", point.largest.real()),
                    point.answers == 0 ? "-" : share_text(point.top1_changed, point.answers),
                    point.labelled > 0 ? percentage(point.right, point.labelled) : "-", point.holds ? "holds" : ""});
  }
  const std::string kept = sweep.keep == reported::Sweep::Keep::top1 ? "top-1 answer" : "final output";
  const std::string choice = std::ranges::any_of(sweep.points, &reported::SweepPoint::holds)
                                 ? fmt::format("the narrowest point that keeps every {}", kept)
                                 : fmt::format("no point keeps every {}, and this comes nearest", kept);
  return fmt::format("{}, end to end in the golden reference\n\n{}\n{}{}\n", counted(sweep.points.size(), "point"),
                     table_text(rows), obstacles,
                     summary_line("chosen", fmt::format("{}: {}. On the RTL:", sweep.chosen, choice)));
}

}  // namespace

std::string short_name(const std::string& name) {
  return name.size() > longest_name ? "..." + name.substr(name.size() - longest_name + 3) : name;
}

std::string unchecked_lines(const std::vector<reported::Unchecked>& operators) {
  std::map<std::string, std::size_t> others;
  std::map<std::string, std::vector<std::string>> mac_layers;  // By reason.
  for (const reported::Unchecked& op : operators) {
    if (!op.mac_layer) {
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

std::string network_lines(const Report& report) {
  std::string text = report.sweep ? sweep_text(*report.sweep) : "";
  text += fmt::format("{} on {}\n", report.model.value(), report.design) + provenance_lines(report);
  if (!report.layers.value().empty()) {
    text += "\n" + layer_table(report) + "\n";
    text += macs_line(report);
    text += summary_line("raw sums", stage_text(report.network.raw, report.network.raw.compared > 0));
    text += summary_line("outputs", stage_text(report.network.out, report.network.out.compared > 0));
    text += runtime_lines(report);
    text += accumulator_line(report);
    if (report.end_to_end && report.end_to_end->outputs > 0) text += end_to_end_lines(*report.end_to_end);
    text += summary_line("time",
                         fmt::format("{:.2f} s ({})", report.run_seconds, counted(report.circumstances.jobs, "job")));
    text += verbatim_line("written", report.outputs);
  } else if (std::ranges::any_of(report.not_checked.value(), &reported::Unchecked::mac_layer)) {
    text += macs_line(report);
  }
  return text + unchecked_lines(report.not_checked.value()) + limits_lines(report);
}

}  // namespace bitexact
