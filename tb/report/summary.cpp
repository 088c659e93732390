// The summary on the terminal.
#include "tb/report/run_result.hpp"

namespace bitexact {
namespace {

constexpr std::size_t label_width = 13, line_width = 110, most_goals_shown = 5;

std::string with_prefix(double count) {
  if (count >= 1e9) return fmt::format("{:.2f} billion", count / 1e9);
  return count >= 1e6 ? fmt::format("{:.1f} million", count / 1e6) : grouped(static_cast<std::uint64_t>(count));
}

// The count of one stage, and its lines of the usual names that the design does not show.
std::string stage_line(const RunResult& result, bool of_raw) {
  std::vector<std::string_view> unseen;
  bool has_lines = false, is_observed = false;
  for (const Line& line : result.design.contract.formula->lines) {
    if (line.is_raw_stage != of_raw || line.axes.k) continue;
    has_lines = true;
    const bool is_bound = result.design.binding.find(line.result) != nullptr;
    is_observed |= is_bound;
    if (!is_bound && line.result <= Result::saturated) unseen.emplace_back(line.name);
  }
  // A raw sum that is an input is worth no line.
  const Formula& formula = *result.design.contract.formula;
  const bool is_input =
      of_raw && has_lines && formula[formula[formula.find(Result::raw)->node].operands[0]].operands.empty();
  if (!has_lines || (is_input && !is_observed)) return {};
  const std::string text = stage_text(of_raw ? result.record.tally.raw : result.record.tally.out, is_observed);
  return summary_line(
      of_raw ? "raw sums" : "outputs",
      unseen.empty() || !is_observed ? text : fmt::format("{} ({} not observed)", text, join(unseen, " and ")));
}

std::string coverage_lines(const Value& coverage, bool failed) {
  const auto count = [&](const char* status) { return coverage.at(status).integer(); };
  std::string text =
      summary_line("coverage", fmt::format("{} goals hit, {} unreachable, {} {}", count("hit"), count("unreachable"),
                                           count("missed"), failed ? "not reached before the failure" : "missed"));
  std::size_t shown_goals = 0;
  for (const Value& goal : coverage.at("goals").items()) {
    if (failed || goal.at("status").text() != "missed" || ++shown_goals > most_goals_shown) continue;
    const std::string& reason = goal.at("reason").text();
    text += summary_line("", "missed: " + goal.at("name").text() + (reason.empty() ? "" : " (" + reason + ")"));
  }
  return text;
}

}  // namespace

std::string summary_line(std::string_view label, std::string_view text, bool fold) {
  std::string result = fmt::format("  {:<{}}", label, label_width);
  if (!fold) return result.append(text) + "\n";
  std::size_t start = 0;
  bool first = true;
  for (const std::string& word : split(text, " ")) {
    if (!first && result.size() - start + word.size() >= line_width) {
      result += '\n';
      start = result.size();
      result.append(label_width + 1, ' ');
    }
    result += (std::exchange(first, false) ? "" : " ") + word;
  }
  return result + "\n";
}

std::string stage_text(const StageCount& count, bool observed) {
  return observed ? fmt::format("{} compared, {} wrong", grouped(count.compared), grouped(count.mismatches))
                  : "not observed";
}

std::string failure_summary(const Failure& failure) {
  std::string text = fmt::format("FAIL at stage {}: {}\n", name_of(failure.stage), name_of(failure.kind)) +
                     summary_line("what", failure.text);
  if (failure.first_wrong) {
    for (const auto& [label, part] : failure.first_wrong->labelled()) text += summary_line(label, part);
  }
  if (!failure.behaves_as.entries().empty()) {
    std::vector<std::string> keys;
    for (const Value& entry : failure.behaves_as.entries()) keys.push_back(entry.key + " = " + to_toml(entry));
    text += summary_line("behaves as", join(keys) + "; if that is intended, write it in [contract]");
  }
  if (!failure.case_file.empty())
    text += summary_line("replay", "bitexact replay " + shell_word(failure.case_file), false);
  if (!failure.wave_file.empty())
    text +=
        summary_line("waves", "bitexact wave " + shell_word(fs::path(failure.wave_file).parent_path().string()), false);
  return text;
}

std::string summary(const RunResult& result) {
  const RunRecord& record = result.record;
  const Tally& tally = record.tally;
  const Contract& contract = result.design.contract;
  const Value value = result_value(result);
  std::string text = fmt::format("{}: {}\n", result.design.netlist.top, describe(contract));
  text += stage_line(result, true) + stage_line(result, false);
  if (tally.pre_clip) {
    text += summary_line("saturated",
                         fmt::format("{} low, {} high", grouped(tally.saturated_low), grouped(tally.saturated_high)));
    text += summary_line("before clip", fmt::format("{} to {}", tally.pre_clip->min, tally.pre_clip->max));
  }
  if (const Value* acc = value.find("accumulator")) {
    text += summary_line("accumulator",
                         fmt::format("{} bits present, {} needed, {} seen", acc->at("bits_present").integer(),
                                     acc->at("bits_needed").integer(), acc->at("bits_seen").integer()));
  }
  if (const auto& vectors = record.vectors) {
    text +=
        summary_line("vectors", fmt::format("{} driven, {} skipped, {} wrong", counted(vectors->driven, "row"),
                                            grouped(vectors->rows - vectors->driven), grouped(vectors->mismatches)));
  }
  if (const Value* coverage = value.find("coverage")) {
    text += summary_line(
        "cases", fmt::format("{} directed, {} random (seed {}); {}{}", grouped(record.directed_cases),
                             grouped(record.random_cases), result.seed, counted(record.activity.power_ups, "power-up"),
                             result.design.binding.reset
                                 ? ", " + counted(record.activity.resets_in_flight, "reset") + " in mid-run"
                                 : ""));
    if (record.long_run > 0)
      text += summary_line("long run", grouped(record.long_run) + " of the shortest cases with no reset");
    if (!record.sweep.empty()) text += summary_line("swept", record.sweep);
    text += coverage_lines(*coverage, result.verdict() == Verdict::fail);
  }
  const Value& reference = value.at("reference");
  const std::string &sums = reference.at("sums").text(), &conversions = reference.at("conversions").text();
  text += summary_line("reference",
                       (sums != conversions ? fmt::format("products added in {}, the rest in ", sums) : "all in ") +
                           conversions + (sums == "GMP" ? "" : ", which the contract's bounds prove safe"));
  const auto work = static_cast<double>(tally.macs > 0 ? tally.macs : std::max(tally.out.compared, tally.raw.compared));
  if (!record.goals.empty()) {
    text += summary_line("speed", fmt::format("{} {} checked in {:.2f} s: {} a second ({})", with_prefix(work),
                                              tally.macs > 0        ? "MACs"
                                              : contract.has_keys() ? "conversions"
                                                                    : "results",
                                              record.seconds, with_prefix(work / std::max(record.seconds, 1e-6)),
                                              counted(result.jobs, "job")));
  }
  if (!result.wave_file.empty())
    text +=
        summary_line("waves", "bitexact wave " + shell_word(fs::path(result.wave_file).parent_path().string()), false);
  if (!result.lcov_file.empty()) text += summary_line("lcov", result.lcov_file, false);
  for (const std::string& note : record.notes) text += summary_line("note", note);
  return text + verdict_summary(result);
}

std::string verdict_summary(const RunResult& result) {
  if (result.failure) return failure_summary(*result.failure);
  if (result.verdict() == Verdict::inconclusive) return "INCONCLUSIVE: " + result.doubt() + "\n";
  return result.verdict() == Verdict::pass ? "PASS\n" : "FAIL\n";
}

}  // namespace bitexact
