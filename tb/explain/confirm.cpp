#include "tb/explain/confirm.hpp"

#include "tb/dut/synthesized.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/explain/investigate.hpp"
#include "tb/sim/workers.hpp"
#include "tb/support/progress.hpp"

namespace bitexact {
namespace {

constexpr int sampled_power_ups = 16, most_power_ups = 20000;
constexpr std::uint64_t most_hunted_cycles = 20'000'000;

Scenario whole_of(const Finding& finding) { return finding.whole_episode ? finding.whole_episode() : finding.scenario; }

// Whether what was found on one build also fails on this one.
bool fails_on(const Design& design, const ModelLibrary& library, const Finding& finding) {
  return replay(design, library, finding.scenario).finding ||
         (finding.whole_episode && replay(design, library, finding.whole_episode()).finding);
}

// From how many of the power-ups 1 to `tries` the scenario fails, as far as the cycles last. It stops at `enough`.
int failing_power_ups(const Design& design, const ModelLibrary& library, Scenario scenario, int tries, int enough) {
  const Isolated counted = run_isolated([&] {
    Player player(design, load_model(design, library));
    int failures = 0;
    for (int seed = 1; seed <= tries && failures < enough && player.bench.activity.cycles < most_hunted_cycles;
         ++seed) {
      scenario.power_up = seed;
      failures += player.play(scenario).failed() ? 1 : 0;
    }
    return failures;
  });
  return counted.death ? enough : counted.result;
}

// One seed gives other registers in each build. So a failure that needs a rare power-up may be missed by the second
// build although both are right, and a pass there says little: it has to be hunted for, and else leaves a doubt.
// Only a failure that comes from most power-ups, and is not there in the second build, is the simulator's.
Confirmed confirmed_on_one_text(std::shared_ptr<const Design> design, const Trial& trial, const Builds& builds) {
  Confirmed first{.design = std::move(design)};
  first.library = build_model(*first.design, builds.first, builds.cycles);
  first.record = trial(*first.design, first.library);
  if (!first.record.finding || !first.record.finding->wrong_vector.empty()) return first;
  const Finding& finding = *first.record.finding;
  if (finding.case_number > 0)
    Waiting::announce(
        fmt::format("checking: case {} has failed; a second build must show it too", finding.case_number));
  Confirmed second{.design = first.design, .library = build_model(*first.design, builds.second)};
  if (fails_on(*first.design, second.library, finding)) return first;

  const Scenario scenario = whole_of(finding);
  constexpr int half = sampled_power_ups / 2;
  const bool is_rare = failing_power_ups(*first.design, first.library, scenario, sampled_power_ups, half) < half;
  if (is_rare && failing_power_ups(*first.design, second.library, scenario, most_power_ups, 1) > 0) return first;
  second.record = trial(*second.design, second.library);
  if (is_rare && !second.record.finding)
    second.record.doubt = "the design failed from one power-up, and a conservative build found none like it";
  second.record.notes.push_back(fmt::format(
      "The optimised model showed a failure that a conservative one does not, so the conservative one made this run.{}",
      is_rare ? "" : fmt::format(" The fault is in the simulator ({}), not in the design.", verilator().version)));
  return second;
}

bool is_in_doubt(const Confirmed& run) { return !doubt_about(run.record, /*allow_skipped_vectors=*/true).empty(); }

void add_notes(RunRecord& record, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    if (!note.empty() && std::ranges::count(record.notes, note) == 0) record.notes.push_back(note);
  }
}

}  // namespace

Confirmed confirmed_run(const Design& design, const Trial& trial, const Builds& builds) {
  const Errand comparing_texts([&] { std::ignore = synthesized(design); });
  Confirmed simulated = confirmed_on_one_text(std::make_shared<const Design>(design), trial, builds);
  add_notes(simulated.record, simulated.library.notes);
  if (simulated.record.finding) return simulated;
  Synthesized other = synthesized(design);
  add_notes(simulated.record, {other.left_out});
  if (!other.design) return simulated;

  Confirmed built = confirmed_on_one_text(std::make_shared<const Design>(std::move(*other.design)), trial, builds);
  add_notes(built.record, built.library.notes);
  const std::string text =
      "the text that synthesis reads (with SYNTHESIS, without VERILATOR and translate_off regions)";
  if (built.record.finding || (is_in_doubt(built) && !is_in_doubt(simulated))) {
    add_notes(
        built.record,
        {other.left_out, fmt::format("This run is of {}. The text that a simulator reads shows no failure.", text)});
    return built;
  }
  add_notes(simulated.record, built.record.notes);
  add_notes(simulated.record,
            {fmt::format("There is other logic in {}. It got the same run, with the same result.", text)});
  return simulated;
}

Confirmed confirmed_check(const Design& design, const RunOptions& options, Builds builds) {
  builds.cycles = likely_cycles(design, options);
  const auto trial = [&](const Design& text, const ModelLibrary& library) {
    return run_stimulus(text, library, options);
  };
  return confirmed_run(design, trial, builds);
}

}  // namespace bitexact
