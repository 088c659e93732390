#include "tb/suspects/trials.hpp"

#include "tb/run/stalls.hpp"
#include "tb/suspects/signals.hpp"

namespace bitexact {
namespace {

// Counts, not times, so that a run repeats. All the steps take about a second.
constexpr std::uint64_t most_trial_steps = 100'000'000, steps_to_copy_term = 12;
constexpr std::size_t most_tried_terms = 100'000, most_remedied_lines = 5;
constexpr int trial_timeout = 400, most_stall_percent = 25;

// What the nearest scenario that passes does without.
struct Needs {
  bool reset = false;    // A reset in flight, or this power-up.
  bool company = false;  // Stalls, or other cases.
};

Needs needs_of(Player& player, const FailingRun& failing) {
  const Scenario& scenario = failing.scenario;
  const auto passes_with = [&](const auto& change) {
    Scenario near = scenario;
    change(near);
    return !player.play(near).failed();
  };
  const auto passes_timed = [&](const auto& change) {
    return passes_with([&](Scenario& near) {
      for (Segment& segment : near.segments) change(segment.timing);
    });
  };
  return {.reset = failing.is_chance || passes_timed([](Timing& timing) { timing.reset_after = 0; }),
          .company = passes_timed([](Timing& timing) { timing.remove_stalls(); }) || failing.outcome.fault ||
                     scenario.segments.size() > 1 || scenario.segments[0].length() > 1};
}

// A design need not stand more stalls than its run was asked for.
Timing stalls_for_trial(const Binding& binding, std::optional<int> asked) {
  Random random(0x57a1);
  return steady_stalls(binding, std::min(asked.value_or(most_stall_percent), most_stall_percent), random);
}

class Trials {
 public:
  Trials(const Design& design, const FlatDesign& flat, Snapshot start)
      : design_(with_short_timeout(design)),
        job_{.ports = port_variables(design, flat), .start = std::move(start)},
        player_(design_, interpreter_for(job_)) {}

  // With `to_the_end`, the design idles for long after its last case.
  Outcome play(const FlatDesign& flat, const Scenario& scenario, bool to_the_end, std::uint64_t most_steps) {
    job_.design = &flat;
    job_.steps += flat.terms * steps_to_copy_term;
    job_.most_steps = job_.steps + most_steps;
    player_.tally = {};
    player_.bench.valid_follows_reset = scenario.valid_follows_reset;
    player_.bench.quiet_idle = scenario.quiet_idle;
    player_.bench.power_up(scenario.power_up);
    for (const Segment& segment : scenario.segments) {
      Outcome outcome = player_.play(segment, to_the_end && &segment == &scenario.segments.back());
      if (outcome.failed()) return outcome;
    }
    return {};
  }

  [[nodiscard]] std::uint64_t steps() const { return job_.steps; }
  [[nodiscard]] std::uint64_t wrong_values() const { return player_.tally.mismatches(); }

 private:
  // Many changes make a design hang.
  static Design with_short_timeout(Design design) {
    int cycles = trial_timeout + 4 * design.contract.lanes();
    for (const Channel& output : design.binding.outputs) cycles += output.latency.value_or(0);
    if (!design.binding.timeout) design.binding.timeout = cycles;
    return design;
  }

  const Design design_;
  Interpretation job_;
  Player player_;
};

// The interpreter has no x, so where chance has a part, a wrong value may be another.
bool fails_alike(const Outcome& real, const Outcome& interpreted, bool is_chance) {
  if (real.fault) return interpreted.fault && interpreted.fault->kind == real.fault->kind;
  if (!real.mismatch || !interpreted.mismatch) return false;
  const Mismatch& one = *real.mismatch;
  const Mismatch& other = *interpreted.mismatch;
  return one.result == other.result && (is_chance || (one.index == other.index && one.got == other.got));
}

std::vector<Change> changes_in_order(FlatDesign& flat, const Needs& needs, const std::map<Origin, Distance>& lines,
                                     const ParameterUses& uses) {
  std::vector<Change> changes = changes_to_terms(flat);
  const auto append = [&](std::vector<Change> more) { std::ranges::move(more, std::back_inserter(changes)); };
  append(changes_to_declarations(flat));
  append(changes_to_parameters(flat, uses));
  if (needs.reset) append(added_resets(flat));
  if (needs.company) append(added_conditions(flat));
  std::erase_if(changes, [&](const Change& change) { return !lines.contains(change.origin.whole_line()); });
  std::ranges::stable_sort(changes, {}, [&](const Change& change) {
    return lines.at(change.origin.whole_line()) + (change.is_blunt ? behind_right : 0);
  });
  return changes;
}

}  // namespace

// Each change meets three trials, the cheapest first, and nearly all fall at the first. It must mend the failing
// scenario. It must mend most wrong values of the chosen cases. If it mends them all, and the whole pool passes under
// stalls too, it is a whole remedy and its line is tried no further.
std::vector<Remedy> find_remedies(const Design& design, FlatDesign flat, const ModelInterface& model,
                                  const FailingRun& failing, const Specimens& specimens,
                                  const std::map<Origin, Distance>& lines, const ParameterUses& uses) {
  const auto& [scenario, outcome, is_chance, stalls] = failing;
  if (!flat.is_complete || flat.terms > most_tried_terms) return {};
  Player real(design, model);
  real.bench.power_up(scenario.power_up);
  Trials trials(design, flat, SignalReader(flat, model).snapshot());
  const bool to_the_end = outcome.fault.has_value();
  if (!fails_alike(outcome, trials.play(flat, scenario, to_the_end, most_trial_steps / 16), is_chance)) return {};
  const std::uint64_t steps_to_fail = trials.steps();

  const Scenario chosen{.segments = {{.cases = specimens.chosen}}};
  const Scenario stalled{.segments = {{.cases = specimens.pool, .timing = stalls_for_trial(design.binding, stalls)}}};
  trials.play(flat, chosen, /*to_the_end=*/false, most_trial_steps / 8);
  const std::uint64_t were_wrong = trials.wrong_values();

  std::map<Origin, Remedy> remedies;
  std::size_t whole = 0;
  for (const Change& change : changes_in_order(flat, needs_of(real, failing), lines, uses)) {
    if (trials.steps() > most_trial_steps || whole == most_remedied_lines) break;
    const auto known = remedies.find(change.origin.whole_line());
    if (known != remedies.end() && known->second.is_whole) continue;
    FlatDesign changed = flat;
    change.apply(changed);
    if (trials.play(changed, scenario, to_the_end, 4 * steps_to_fail).failed()) continue;
    const Outcome on_chosen = trials.play(changed, chosen, /*to_the_end=*/false, most_trial_steps / 8);
    if (on_chosen.fault || 2 * trials.wrong_values() > were_wrong) continue;
    const bool is_whole =
        !on_chosen.failed() && !trials.play(changed, stalled, /*to_the_end=*/true, most_trial_steps / 2).failed();
    whole += is_whole ? 1 : 0;
    if (is_whole || (known == remedies.end() && were_wrong > 2))
      remedies[change.origin.whole_line()] = {.change = change, .is_whole = is_whole};
  }
  std::vector<Remedy> found;
  for (auto& [line, remedy] : remedies) found.push_back(std::move(remedy));
  std::ranges::stable_sort(found, {}, [&](const Remedy& remedy) {
    // A reset is tried only if the failure needs a power-up or a reset, and is then the likeliest mend.
    const Change& change = remedy.change;
    return std::tuple(!remedy.is_whole, change.kind != Change::Kind::reset, change.is_blunt,
                      lines.at(change.origin.whole_line()));
  });
  return found;
}

}  // namespace bitexact
