#include "tb/report/summary.hpp"

#include <cmath>

#include "tb/report/network_summary.hpp"
#include "tb/report/wording.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_goals_shown = 5, most_survivors_shown = 20;

std::string with_prefix(double count) {
  if (count >= 1e9) return fmt::format("{:.2f} billion", count / 1e9);
  return count >= 1e6 ? fmt::format("{:.1f} million", count / 1e6) : grouped(static_cast<std::uint64_t>(count));
}

std::string stage_line(std::string_view label, const StageCount& count,
                       const std::optional<reported::StageLines>& lines) {
  if (!lines) return {};
  const std::string text = stage_text(count, lines->is_observed);
  if (lines->unseen.empty() || !lines->is_observed) return summary_line(label, text);
  return summary_line(label, fmt::format("{} ({} not observed)", text, join(lines->unseen, " and ")));
}

std::string waves_line(const fs::path& file) {
  return file.empty() ? "" : verbatim_line("waves", "bitexact wave " + shell_word(file.parent_path().string()));
}

std::string stimulus_lines(const Report& report) {
  const reported::Stimulus& stimulus = report.stimulus;
  const std::string resets =
      report.circumstances.has_reset ? ", " + counted(stimulus.resets_in_flight, "reset") + " in mid-run" : "";
  std::string text = summary_line(
      "cases", fmt::format("{} directed, {} random (seed {}); {}{}", grouped(stimulus.directed),
                           grouped(stimulus.random), report.seed, counted(stimulus.power_ups, "power-up"), resets));
  if (stimulus.long_run > 0)
    text += summary_line("long run", grouped(stimulus.long_run) + " of the shortest cases with no reset");
  if (!stimulus.swept.empty()) text += summary_line("swept", stimulus.swept);
  return text;
}

std::string coverage_lines(const reported::Coverage& coverage, bool failed) {
  std::string text =
      summary_line("coverage", fmt::format("{} goals hit, {} unreachable, {} {}", coverage.hit, coverage.unreachable,
                                           coverage.missed, failed ? "not reached before the failure" : "missed"));
  std::size_t shown_goals = 0;
  for (const GoalResult& goal : coverage.goals) {
    if (failed || goal.status != GoalResult::Status::missed || ++shown_goals > most_goals_shown) continue;
    text += summary_line("", "missed: " + goal.name + (goal.reason.empty() ? "" : " (" + goal.reason + ")"));
  }
  return text;
}

std::string reference_line(const reported::Reference& reference) {
  const auto& [sums, conversions] = reference;
  return summary_line("reference",
                      (sums != conversions ? fmt::format("products added in {}, the rest in ", sums) : "all in ") +
                          conversions + (sums == "GMP" ? "" : ", which the contract's bounds prove safe"));
}

std::string speed_line(const Report& report) {
  const auto work =
      static_cast<double>(report.macs > 0 ? report.macs : std::max(report.out.compared, report.raw.compared));
  const char* unit = report.circumstances.has_keys ? "conversions" : "results";
  if (report.macs > 0) unit = "MACs";
  return summary_line("speed", fmt::format("{} {} checked in {:.2f} s: {} a second ({})", with_prefix(work), unit,
                                           report.run_seconds, with_prefix(work / std::max(report.run_seconds, 1e-6)),
                                           counted(report.circumstances.jobs, "job")));
}

std::string run_lines(const Report& report) {
  const reported::Circumstances& circumstances = report.circumstances;
  std::string text =
      stage_line("raw sums", report.raw, circumstances.raw) + stage_line("outputs", report.out, circumstances.out);
  if (const auto& values = circumstances.before_clip) {
    text += summary_line("saturated",
                         fmt::format("{} low, {} high", grouped(report.saturated.low), grouped(report.saturated.high)));
    text += summary_line("before clip", fmt::format("{} to {}", values->min, values->max));
  }
  if (const auto& acc = report.accumulator) {
    text += summary_line("accumulator", fmt::format("{} bits present, {} needed, {} seen", acc->bits_present,
                                                    acc->bits_needed, acc->bits_seen));
  }
  if (const auto& vectors = report.vectors) {
    text += summary_line("vectors", fmt::format("{} driven, {} skipped, {} wrong", counted(vectors->driven, "row"),
                                                grouped(vectors->skipped), grouped(vectors->mismatches)));
  }
  if (report.coverage)
    text += stimulus_lines(report) + coverage_lines(*report.coverage, report.verdict == Verdict::fail);
  text += reference_line(report.reference);
  if (report.coverage) text += speed_line(report);
  text += waves_line(report.wave);
  if (!report.lcov.empty()) text += verbatim_line("lcov", report.lcov);
  return text;
}

// The label stands before the first only.
std::string listing_lines(std::string_view label, const std::vector<std::string>& items,
                          std::string (*line_of)(std::string_view, std::string_view) = summary_line) {
  std::string text;
  for (const std::string& item : items) text += line_of(text.empty() ? label : "", item);
  return text;
}

std::string proof_lines(const reported::Proof& proof, std::uint64_t cases) {
  if (proof.found_by) return summary_line("found by", proof.how_found);
  if (!proof.proved) return summary_line("simulated", counted(cases, "case") + " of `check` show no fault");
  std::string text = listing_lines("proved", *proof.proved) + listing_lines("assumed", proof.assumed.value());
  text += summary_line("how", proof.method.value());
  text += summary_line("simulated", counted(cases, "case") + " of `check` agree");
  return text +
         summary_line("time", fmt::format("{:.1f} s for the proof, on the netlist of {}", proof.seconds, proof.reader));
}

std::string mutant_lines(const reported::Mutants& mutants, std::uint64_t cases) {
  std::string text = summary_line(
      "stimulus", fmt::format("{}{}, which the netlist of {} passes without a fault in it", counted(cases, "case"),
                              mutants.uniform_stimulus ? " (uniform)" : "", mutants.reader));
  text += summary_line("mutants", fmt::format("{} planted: {} killed, {} proved equivalent, {} survived", mutants.total,
                                              mutants.killed, mutants.equivalent, mutants.survived));
  text +=
      summary_line("score", fmt::format("{:.1f}% of those not proved equivalent", std::floor(mutants.score * 10) / 10));
  const std::size_t listed = std::min(mutants.survivors.size(), most_survivors_shown);
  for (const reported::Survivor& one : std::span(mutants.survivors).first(listed)) {
    const std::string place = one.file.empty() ? "no line" : fmt::format("{}:{}", one.file, one.line);
    text += summary_line("survivor", place + ": " + one.fault) + summary_line("", one.note);
  }
  if (listed == mutants.survivors.size()) return text;
  return text + summary_line("", fmt::format("... and {} more in result.json", mutants.survivors.size() - listed));
}

std::string design_lines(const Report& report) {
  const std::string title = fmt::format("{}: {}\n", report.design, report.contract);
  if (report.proof) return title + proof_lines(*report.proof, report.cases);
  if (report.mutants) return title + mutant_lines(*report.mutants, report.cases);
  return title + run_lines(report);
}

std::string failure_summary(const Failure& failure) {
  std::string text = fmt::format("FAIL at stage {}: {}\n", name_of(failure.stage), name_of(failure.kind)) +
                     summary_line("what", failure.text);
  if (failure.first_wrong) {
    for (const auto& [label, part] : failure.first_wrong->labelled()) text += summary_line(label, part);
  }
  text += listing_lines("printed", split(failure.printed, "\n"), verbatim_line);
  if (!failure.behaves_as.entries().empty()) {
    text += summary_line("behaves as",
                         join(toml_lines(failure.behaves_as)) + "; if that is intended, write it in [contract]");
  }
  if (!failure.binding.empty()) {
    text += summary_line("binding", "it passes with these lines; if that is how it is used, write them");
    text += listing_lines("", split(failure.binding, "\n"), verbatim_line);
  }
  if (!failure.raw_signal.empty()) text += verbatim_line("sum", failure.raw_signal);
  if (!failure.signals.empty()) text += summary_line("signals", failure.signals);
  text += listing_lines("suspects", listing_of(failure.suspects), verbatim_line);
  if (!failure.replay.empty()) text += verbatim_line("replay", failure.replay);
  return text + waves_line(failure.wave_file);
}

std::string verdict_lines(const Report& report) {
  if (report.failure) return failure_summary(*report.failure);
  if (report.verdict == Verdict::fail) return "FAIL\n";
  if (report.verdict == Verdict::inconclusive) return "INCONCLUSIVE: " + report.reason + "\n";
  return report.reservations.empty() ? "PASS\n" : fmt::format("PASS, but {}\n", join(report.reservations, "; and "));
}

}  // namespace

std::string summary(const Report& report) {
  std::string text = report.model ? network_lines(report) : design_lines(report);
  for (const std::string& note : report.notes) text += summary_line("note", note);
  return text + verdict_lines(report);
}

}  // namespace bitexact
