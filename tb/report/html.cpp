#include "tb/report/html.hpp"

#include <algorithm>
#include <set>

#include "tb/report/html_charts.hpp"
#include "tb/report/html_style.hpp"
#include "tb/report/markup.hpp"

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
  if (!has(run.result, "/failure")) return seconds;
  return fmt::format("{}{}: {}, {}", run.expects_failure && run.outcome == RunOutcome::passed ? "as expected, " : "",
                     text_at(run.result, "/failure/stage"), text_at(run.result, "/failure/kind"), seconds);
}

void add_figures_of_merit(Element body, const Value& result) {
  const Element list = body.add("dl");
  const auto add = [&](std::string_view label, const std::string& value, std::string_view css_class = {}) {
    const Element item = list.add("div");
    item.add("dt").text(label);
    item.add("dd", css_class).text(value);
  };
  for (const auto& [label, path] :
       {std::pair{"Raw sums", "/raw"}, {"Outputs", "/out"}, {"Against the runtime", "/runtime"}}) {
    const Value& counts = part_at(result, path);
    if (number_at(counts, "/compared") > 0) {
      add(label, grouped_at(counts, "/mismatches") + " wrong of " + grouped_at(counts, "/compared"),
          number_at(counts, "/mismatches") > 0 ? "badge bad" : "");
    } else if (has(result, path)) {
      add(label, "not observed");
    }
  }
  if (const Value& vectors = part_at(result, "/vectors"); has(result, "/vectors")) {
    add("Vectors", fmt::format("{} wrong of {}, {} skipped", grouped_at(vectors, "/mismatches"),
                               grouped_at(vectors, "/driven"), grouped_at(vectors, "/skipped")));
  }
  if (number_at(result, "/out/compared") > 0 && has(result, "/saturated")) {
    add("Saturated", grouped_at(result, "/saturated/low") + " low, " + grouped_at(result, "/saturated/high") + " high");
  }
  for (const auto& [label, path] : {std::pair{"Cases", "/cases"}, {"MACs", "/macs"}, {"Cycles", "/cycles"}}) {
    if (number_at(result, path) > 0) add(label, grouped_at(result, path));
  }
  if (has(result, "/macs_total")) {
    add("MACs in the model",
        (number_at(result, "/uncounted_operators") > 0 ? "over " : "") + grouped_at(result, "/macs_total"));
  }
  if (const Value& ending = part_at(result, "/end_to_end"); has(result, "/end_to_end")) {
    add("Final outputs", grouped_at(ending, "/changed") + " changed of " + grouped_at(ending, "/outputs"));
    if (number_at(ending, "/answers") > 0)
      add("Top-1 answers", grouped_at(ending, "/top1_changed") + " changed of " + grouped_at(ending, "/answers"));
    if (has(ending, "/accuracy")) {
      add("Accuracy", fmt::format("{:.1f}%, and {:.1f}% in the runtime", 100 * number_at(ending, "/accuracy"),
                                  100 * number_at(ending, "/runtime_accuracy")));
    }
  }
  if (const Value& mutants = part_at(result, "/mutants"); has(result, "/mutants")) {
    add("Mutants", fmt::format("{} killed, {} equivalent, {} survived", grouped_at(mutants, "/killed"),
                               grouped_at(mutants, "/equivalent"), grouped_at(mutants, "/survived")));
  }
  if (has(result, "/seed")) add("Seed", text_at(result, "/seed"));
}

void add_listing(Element body, std::string_view label, const std::string& text) {
  if (text.empty()) return;
  body.add("div", "soft").text(label);
  body.add("pre").text(text);
}

std::vector<std::string> texts_at(const Value& result, std::string_view path) {
  std::vector<std::string> texts;
  for (const Value& item : items_at(result, path)) texts.push_back(text_at(item, ""));
  return texts;
}

void add_points(Element body, std::string_view label, const std::vector<std::string>& points) {
  if (points.empty()) return;
  body.add("div", "soft").text(label);
  const Element list = body.add("ul");
  for (const std::string& point : points) list.add("li").text(point);
}

// What the run was held against: the contract or, for a network, its runtime.
std::string subject_of(const Value& result) {
  if (!has(result, "/model")) return text_at(result, "/design") + ": " + text_at(result, "/contract");
  std::string text = fmt::format("Captured by {} {}, {} kernels", text_at(result, "/runtime/name"),
                                 text_at(result, "/runtime/version"), text_at(result, "/runtime/kernels"));
  const std::string options = text_at(result, "/runtime/options");
  if (options.empty()) return text;
  text += ", with " + options;
  if (const Value& setup = part_at(result, "/runtime/default_setup"); has(setup, "/outputs")) {
    text += fmt::format("; {} of {} final outputs differ from its default set-up's", grouped_at(setup, "/changed"),
                        grouped_at(setup, "/outputs"));
  }
  return text;
}

std::vector<std::string> unchecked_parts(const Value& result) {
  std::vector<std::string> parts;
  for (const Value& layer : items_at(result, "/layers")) {
    if (!has(layer, "/cannot_express")) continue;
    parts.push_back(fmt::format("{}{}: {}", text_at(layer, "/name"),
                                text_at(layer, "/checked") == "sums" ? ", but for its sums" : "",
                                join(texts_at(layer, "/cannot_express"), "; ")));
  }
  std::set<std::string> others;
  for (const Value& op : items_at(result, "/not_checked")) {
    if (const std::string reason = text_at(op, "/reason"); reason.empty()) {
      others.insert(text_at(op, "/op"));
    } else {
      parts.push_back(text_at(op, "/name") + ": " + reason);
    }
  }
  if (!others.empty()) parts.push_back(join(others));
  return parts;
}

// How far the verdict of a model, a proof or a campaign of mutants reaches.
void add_scope(Element body, const Value& result) {
  add_points(body, "It passes, but", texts_at(result, "/reservations"));
  add_points(body, "Not checked", unchecked_parts(result));
  add_points(body, "Proved", texts_at(result, "/proof/proved"));
  add_points(body, "Assumed", texts_at(result, "/proof/assumed"));
  std::vector<std::string> survivors;
  for (const Value& one : items_at(result, "/mutants/survivors")) {
    const std::string file = text_at(one, "/file");
    survivors.push_back(fmt::format("{}{}; {}", file.empty() ? "" : file + ":" + text_at(one, "/line") + ": ",
                                    text_at(one, "/fault"), text_at(one, "/note")));
  }
  add_points(body, "Survivors", survivors);
}

void add_run(Element list, const JudgedRun& run, bool open) {
  const Element section = list.add("details", "run " + colour_of(run.outcome));
  if (open) section.set("open", "");
  const Element row = section.add("summary", "row");
  row.add("span", "badge").text(name_of(run.outcome));
  row.add("span").text(run.name);
  row.add("span", "soft").text(in_brief(run));

  const Element body = section.add("div", "body");
  if (has(run.result, "/contract")) body.add("p", "soft").text(subject_of(run.result));
  if (!run.message.empty()) body.add("div", "message").text(run.message);
  std::vector<std::string> lines, behaviour;
  if (const Value& wrong = part_at(run.result, "/failure/first_wrong"); wrong.is(Value::Kind::table)) {
    for (const Value& line : wrong.entries()) lines.push_back(fmt::format("{:<9} {}", line.key, text_at(line, "")));
  }
  add_listing(body, "The wrong value", join(lines, "\n"));
  if (const Value& keys = part_at(run.result, "/failure/behaves_as"); keys.is(Value::Kind::table)) {
    for (const Value& entry : keys.entries()) behaviour.push_back(entry.key + " = " + to_toml(entry));
  }
  add_listing(body, "The design would pass with this contract", join(behaviour, "\n"));
  add_listing(body, "Replay the failing case", text_at(run.result, "/failure/replay"));
  add_figures_of_merit(body, run.result);
  add_scope(body, run.result);

  const Element figures = body.add("div", "figures");
  draw_timing(figures, part_at(run.result, "/failure/timing"));
  draw_lanes(figures, part_at(run.result, "/failure/lanes"));
  draw_sweep(figures, part_at(run.result, "/sweep"));
  draw_drift(figures, run.result);
  draw_coverage(figures, part_at(run.result, "/coverage"));
  draw_headroom(figures, part_at(run.result, "/accumulator"));
  draw_pre_clip(figures, part_at(run.result, "/pre_clip"));
  draw_layers(figures, items_at(run.result, "/layers"));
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
