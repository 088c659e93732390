#include "tb/explain/investigate.hpp"

#include "tb/explain/binding_search.hpp"
#include "tb/explain/diagnose.hpp"
#include "tb/explain/identify.hpp"
#include "tb/explain/waveform.hpp"
#include "tb/run/case_file.hpp"
#include "tb/run/episode.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

struct Explained {
  Failure failure;
  Value scenario;  // As in a saved case.
  std::vector<StageAccount> by_stage;
  BITEXACT_MEMBERS(failure, scenario, by_stage)
};

bool kills_the_process(const std::optional<ProtocolFault>& fault) {
  return fault && (fault->kind == ProtocolFault::Kind::endless || fault->kind == ProtocolFault::Kind::crash);
}

// Gives the signals that the waveform should show. Whatever goes wrong in the search, the failure stays as it was.
std::vector<TellingSignal> add_suspects(const Design& design, const Scenario& scenario,
                                        const InvestigationOptions& options, Failure& failure) {
  const ModelLibrary traced = build_model(design, Build::traced);
  const auto search = [&] {
    const FlatDesign flat = flatten(design);
    return locate_fault(design, flat, load_model(design, traced), scenario, options.seed, options.stalls);
  };
  Whereabouts found;
  try {
    found = run_isolated(search).result;
  } catch (const std::exception&) {
    return {};
  }
  for (const auto& [source, remedy] : found.suspects)
    failure.suspects.push_back(
        {.file = shown(source.file), .line = source.line, .text = source.text, .passes = remedy});
  failure.signals = found.signals;
  if (found.raw) {
    failure.raw_signal = found.raw->says;
    if (failure.stage == Failure::Stage::unobserved)
      failure.stage = found.raw->is_right ? Failure::Stage::output : Failure::Stage::raw;
  }
  return found.shown;
}

}  // namespace

Failure investigate(const Design& design, const ModelLibrary& library, const Finding& finding, ResultsFolder& folder,
                    const InvestigationOptions& options) {
  Failure failure = plain_failure(design, finding);
  Scenario scenario = finding.scenario;
  std::vector<StageAccount> by_stage;
  if (kills_the_process(finding.fault)) {
    // Every trial would cost a process, or the time that an endless loop is given, so this is saved as it happened.
    if (finding.whole_episode) scenario = finding.whole_episode();
    Segment& last = scenario.segments.back();
    if (last.timing.reset_after == 0)
      last.cases.resize(std::clamp<std::size_t>(finding.fault->cases_started + 1, 1, last.cases.size()));
  } else if (finding.wrong_vector.empty()) {
    const Isolated explained = run_isolated([&] {
      const Diagnosis diagnosis = diagnose(design, load_model(design, library), finding,
                                           {.shrink = options.shrink, .seed = options.seed, .stalls = options.stalls});
      return Explained{.failure = diagnosis.failure,
                       .scenario = scenario_value(design.contract, diagnosis.scenario),
                       .by_stage = diagnosis.by_stage};
    });
    if (!explained.death) {
      failure = explained.result.failure;
      scenario = read_scenario(explained.result.scenario, design.contract);
      by_stage = explained.result.by_stage;
    }
  }
  if (!failure.behaves_as.entries().empty()) {
    // The diagnosis tried a short run. What is printed must pass the whole of one.
    const auto changed = with_keys(design, failure.behaves_as);
    const RunOptions fresh{
        .seed = options.seed + 1, .stalls = options.stalls, .jobs = job_limit(), .stop_at_first = true};
    if (!changed || run_stimulus(*changed, library, fresh).finding) failure.behaves_as = Value::table();
  }
  if (options.shrink && failure.behaves_as.entries().empty() && finding.wrong_vector.empty() &&
      !kills_the_process(finding.fault)) {
    explain_by_binding(design, library,
                       {.seed = options.seed, .stalls = options.stalls, .jobs = job_limit(), .failing = &scenario},
                       failure);
  }
  failure.case_number = finding.case_number;
  failure.case_file = shown(folder.write("case.json", case_file_text(design, scenario, folder.path())));
  if (options.wave && !kills_the_process(finding.fault)) {
    std::vector<TellingSignal> signals;
    if (finding.wrong_vector.empty()) signals = add_suspects(design, scenario, options, failure);
    const auto account = std::ranges::find(by_stage, failure.stage, &StageAccount::stage);
    if (account != by_stage.end() && failure.binding.empty()) {
      failure.kind = account->kind;
      failure.text = account->text;
    }
    const Waveform waveform = write_waveform(design, scenario, true, folder, "case", signals);
    failure.wave_file = waveform.file;
    failure.timing = waveform.timing;
  }
  return failure;
}

RunRecord replay(const Design& design, const ModelLibrary& library, const Scenario& scenario) {
  const double start = seconds_now();
  const Isolated played = run_isolated([&] {
    Player player(design, load_model(design, library));
    Scenario trial = scenario;
    return take_report(player, play_until_it_fails(player, trial));
  });
  RunRecord record;
  if (played.death) {
    record.finding = {.scenario = scenario, .fault = played.death};
  } else {
    const EpisodeReport& report = played.result;
    record = {report.tally, report.activity};
    if (report.failure)
      record.finding = {.scenario = scenario, .fault = report.failure->fault, .wrong_raw = report.failure->wrong_raw};
  }
  record.seconds = seconds_now() - start;
  return record;
}

}  // namespace bitexact
