#include "tb/report/html.hpp"

#include <algorithm>
#include <set>

#include "tb/report/html_charts.hpp"
#include "tb/report/html_style.hpp"
#include "tb/report/markup.hpp"
#include "tb/report/wording.hpp"

namespace bitexact {
namespace {

constexpr size_t runs_shown_open = 10;

std::string colour_of(RunOutcome outcome) {
  if (outcome == RunOutcome::passed) return "good";
  return outcome >= RunOutcome::error ? "bad" : "warn";
}

std::string in_brief(const JudgedRun& run) {
  if (run.outcome == RunOutcome::not_run) return {};
  const std::string seconds = fmt::format("{:.1f} s", run.seconds);
  const Failure* failure = run.failure();
  if (failure == nullptr) return seconds;
  return fmt::format("{}{}: {}, {}", run.expects_failure && run.outcome == RunOutcome::passed ? "as expected, " : "",
                     name_of(failure->stage), name_of(failure->kind), seconds);
}

void add_figures_of_merit(Element body, const Report& report) {
  const Element list = body.add("dl");
  const auto add = [&](std::string_view label, const std::string& value, std::string_view css_class = {}) {
    const Element item = list.add("div");
    item.add("dt").text(label);
    item.add("dd", css_class).text(value);
  };
  const auto add_stage = [&](std::string_view label, const StageCount& count) {
    if (count.compared == 0) return add(label, "not observed");
    add(label, grouped(count.mismatches) + " wrong of " + grouped(count.compared),
        count.mismatches > 0 ? "badge bad" : "");
  };
  add_stage("Raw sums", report.raw);
  add_stage("Outputs", report.out);
  if (report.runtime) add_stage("Against the runtime", *report.runtime);
  if (const auto& vectors = report.vectors) {
    add("Vectors", fmt::format("{} wrong of {}, {} skipped", grouped(vectors->mismatches), grouped(vectors->driven),
                               grouped(vectors->skipped)));
  }
  if (report.out.compared > 0)
    add("Saturated", grouped(report.saturated.low) + " low, " + grouped(report.saturated.high) + " high");
  for (const auto& [label, count] :
       {std::pair{"Cases", report.cases}, {"MACs", report.macs}, {"Cycles", report.cycles}}) {
    if (count > 0) add(label, grouped(count));
  }
  if (report.macs_total)
    add("MACs in the model", (report.uncounted_operators.value_or(0) > 0 ? "over " : "") + grouped(*report.macs_total));
  if (const auto& ending = report.end_to_end) {
    add("Final outputs", grouped(ending->changed) + " changed of " + grouped(ending->outputs));
    if (ending->answers > 0)
      add("Top-1 answers", grouped(ending->top1_changed) + " changed of " + grouped(ending->answers));
    if (ending->accuracy) {
      add("Accuracy", fmt::format("{:.1f}%, and {:.1f}% in the runtime", 100 * *ending->accuracy,
                                  100 * ending->runtime_accuracy.value_or(0)));
    }
  }
  if (const auto& mutants = report.mutants) {
    add("Mutants", fmt::format("{} killed, {} equivalent, {} survived", grouped(mutants->killed),
                               grouped(mutants->equivalent), grouped(mutants->survived)));
  }
  add("Seed", std::to_string(report.seed));
}

void add_listing(Element body, std::string_view label, const std::string& text) {
  if (text.empty()) return;
  body.add("div", "soft").text(label);
  body.add("pre").text(text);
}

void add_points(Element body, std::string_view label, std::span<const std::string> points) {
  if (points.empty()) return;
  body.add("div", "soft").text(label);
  const Element list = body.add("ul");
  for (const std::string& point : points) list.add("li").text(point);
}

// What the run was held against: the contract or, for a network, its runtime.
std::string subject_of(const Report& report) {
  if (!report.runtime) return report.design + ": " + report.contract;
  const reported::NetworkRuntime& runtime = *report.runtime;
  std::string text = fmt::format("Captured by {} {}, {} kernels", runtime.name, runtime.version, runtime.kernels);
  if (runtime.options.empty()) return text;
  text += ", with " + runtime.options;
  if (const auto& setup = runtime.default_setup) {
    text += fmt::format("; {} of {} final outputs differ from its default set-up's", grouped(setup->changed),
                        grouped(setup->outputs));
  }
  return text;
}

// A list that a report may lack.
template <class Item>
std::span<const Item> items_in(const std::optional<std::vector<Item>>& list) {
  return list ? std::span(*list) : std::span<const Item>();
}

std::vector<std::string> unchecked_parts(const Report& report) {
  std::vector<std::string> parts;
  for (const reported::Layer& layer : items_in(report.layers)) {
    if (!layer.cannot_express) continue;
    parts.push_back(fmt::format("{}{}: {}", layer.name,
                                layer.checked == reported::Layer::Checked::sums ? ", but for its sums" : "",
                                join(*layer.cannot_express, "; ")));
  }
  std::set<std::string> others;
  for (const reported::Unchecked& op : items_in(report.not_checked)) {
    if (op.reason.empty()) {
      others.insert(op.op);
    } else {
      parts.push_back(op.name + ": " + op.reason);
    }
  }
  if (!others.empty()) parts.push_back(join(others));
  return parts;
}

// How far the verdict of a model, a proof or a campaign of mutants reaches.
void add_scope(Element body, const Report& report) {
  add_points(body, "It passes, but", report.reservations);
  add_points(body, "Not checked", unchecked_parts(report));
  if (report.proof) {
    add_points(body, "Proved", items_in(report.proof->proved));
    add_points(body, "Assumed", items_in(report.proof->assumed));
  }
  if (!report.mutants) return;
  std::vector<std::string> survivors;
  for (const reported::Survivor& one : report.mutants->survivors) {
    const std::string place = one.file.empty() ? "" : fmt::format("{}:{}: ", one.file, one.line);
    survivors.push_back(fmt::format("{}{}; {}", place, one.fault, one.note));
  }
  add_points(body, "Survivors", survivors);
}

void add_failure(Element body, const Failure& failure) {
  std::vector<std::string> lines;
  if (failure.first_wrong) {
    for (const auto& [label, part] : failure.first_wrong->labelled())
      lines.push_back(fmt::format("{:<9} {}", label, part));
  }
  add_listing(body, "The wrong value", join(lines, "\n"));
  add_listing(body, "What the design printed", failure.printed);
  if (failure.behaves_as.is(Value::Kind::table))
    add_listing(body, "The design would pass with this contract", join(toml_lines(failure.behaves_as), "\n"));
  add_listing(body, "The design would pass with this binding", failure.binding);
  add_listing(body, "The sum, inside the design", failure.raw_signal);
  add_listing(body, "Signals inside the design", replace_all(failure.signals, ". ", ".\n"));
  add_listing(body, "Suspect lines, the likeliest first", join(listing_of(failure.suspects), "\n"));
  add_listing(body, "Replay the failing case", failure.replay);
}

void add_pictures(Element figures, const Report& report) {
  if (report.failure && report.failure->timing) draw_timing(figures, *report.failure->timing);
  if (report.failure && report.failure->lanes) draw_lanes(figures, *report.failure->lanes);
  if (report.sweep) draw_sweep(figures, *report.sweep);
  if (report.end_to_end) draw_drift(figures, items_in(report.layers), *report.end_to_end);
  if (report.coverage) draw_coverage(figures, *report.coverage);
  if (report.accumulator) draw_headroom(figures, *report.accumulator);
  if (report.pre_clip) draw_pre_clip(figures, *report.pre_clip);
  draw_layers(figures, items_in(report.layers));
}

void add_run(Element list, const JudgedRun& run, bool open) {
  const Element section = list.add("details", "run " + colour_of(run.outcome));
  if (open) section.set("open", "");
  const Element row = section.add("summary", "row");
  row.add("span", "badge").text(name_of(run.outcome));
  row.add("span").text(run.name);
  row.add("span", "soft").text(in_brief(run));

  const Element body = section.add("div", "body");
  if (run.report && !run.report->contract.empty()) body.add("p", "soft").text(subject_of(*run.report));
  if (!run.message.empty()) body.add("div", "message").text(run.message);
  if (const auto& report = run.report) {
    if (report->failure) add_failure(body, *report->failure);
    add_figures_of_merit(body, *report);
    add_scope(body, *report);
    add_pictures(body.add("div", "figures"), *report);
  }
  add_listing(body, "Run it again", run.command);
}

}  // namespace

std::string html_page(std::string_view title, const std::vector<JudgedRun>& runs) {
  const RunOutcome outcome = overall(runs);
  const std::string_view verdict = exit_code_of(outcome) == exit_inconclusive ? "inconclusive" : name_of(outcome);
  pugi::xml_document document;
  const Element html = Element(document).add("html").set("lang", "en");
  const Element head = html.add("head");
  head.add("title").text(fmt::format("{}: {}", title, verdict));
  head.add("style").text(html_style);

  const Element body = html.add("body");
  body.add("h1").text(fmt::format("{}: ", title)).add("span", "badge " + colour_of(outcome)).text(verdict);
  if (runs.size() > 1) body.add("p").text(fmt::format("{} runs: {}.", runs.size(), tally(runs)));

  std::vector<const JudgedRun*> worst_first;
  worst_first.reserve(runs.size());
  for (const JudgedRun& run : runs) worst_first.push_back(&run);
  std::ranges::stable_sort(worst_first, std::greater{}, &JudgedRun::outcome);
  const Element list = body.add("main");
  for (size_t i = 0; i < runs.size(); ++i) {
    const JudgedRun& run = *worst_first[i];
    add_run(list, run, runs.size() == 1 || (i < runs_shown_open && run.outcome > RunOutcome::not_run));
  }

  // HTML forbids the end tags that the XML writer would give these two, so they are spliced in as text.
  std::string page =
      serialise(document, pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  page.insert(page.find("<title>"), R"(<meta charset="utf-8"/><meta name="viewport" content="width=device-width"/>)");
  return "<!DOCTYPE html>\n" + page + "\n";
}

}  // namespace bitexact
