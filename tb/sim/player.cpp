#include "tb/sim/player.hpp"

#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

class Stopwatch {
 public:
  // The seconds since the last lap.
  double lap() {
    const double start = std::exchange(last_, seconds_now());
    return last_ - start;
  }

 private:
  double last_ = seconds_now();
};

}  // namespace

// Each segment is driven and then compared. Assertions are only noted on the way, since idle junk may have fired them;
// at the end the bench plays the segments again without junk, and one that still fires takes the place of any failure
// that is not earlier.
Outcome Player::play_lazy(const LazyScenario& scenario) {
  Stopwatch stopwatch;
  const auto drive = [&](std::size_t segment, const Batch& cases, const Timing& timing, Results& results) {
    return bench.run(cases, timing, segment + 1 == scenario.segments, results);
  };
  pulse->part = 0;
  bench.scrutiny = Scrutiny::results;
  bench.valid_follows_reset = scenario.valid_follows_reset;
  bench.quiet_idle = scenario.quiet_idle;
  bench.power_up(scenario.power_up);
  profile_.driving += stopwatch.lap();

  Outcome outcome;
  std::size_t played = 0;
  while (played < scenario.segments && !(outcome.failed() && scenario.stop_at_failure)) {
    const std::size_t segment = played++;
    pulse->part = segment;
    const Batch& cases = scenario.batch(segment);
    const Timing timing = scenario.timing(segment);
    profile_.stimulus += stopwatch.lap();

    std::optional<ProtocolFault> fault = drive(segment, cases, timing, observed);
    profile_.driving += stopwatch.lap();
    if (fault) {
      if (!outcome.failed() || scenario.fault_comes_first) outcome = {.segment = segment, .fault = std::move(fault)};
      break;
    }

    Outcome latest = compare(cases);
    latest.segment = segment;
    if (scenario.compared) latest.objection = scenario.compared(segment);
    if (latest.mismatch) latest.objection.reset();
    if (!outcome.failed() || (latest.has_wrong_sum() && !outcome.has_wrong_sum())) outcome = std::move(latest);
    profile_.comparing += stopwatch.lap();
  }

  const auto recheck = bench.recheck_assertions(played, outcome.failed(), [&](std::size_t segment, Results& results) {
    pulse->part = segment;
    const Batch& cases = scenario.batch(segment);
    return drive(segment, cases, scenario.timing(segment), results);
  });
  if (recheck && (!outcome.failed() || recheck->part <= outcome.segment || scenario.fault_comes_first)) {
    outcome = {.segment = recheck->part, .fault = recheck->fault};
    observed.clear(batch.host());
  }
  profile_.driving += stopwatch.lap();
  return outcome;
}

Outcome Player::play(const Scenario& scenario) {
  std::optional<std::size_t> loaded;
  const auto batch_of = [&](std::size_t segment) -> const Batch& {
    if (std::exchange(loaded, segment) != segment) load(scenario.segments[segment]);
    return batch;
  };
  Outcome outcome = play_lazy({.power_up = scenario.power_up,
                               .valid_follows_reset = scenario.valid_follows_reset,
                               .quiet_idle = scenario.quiet_idle,
                               .segments = scenario.segments.size(),
                               .batch = batch_of,
                               .timing = [&](std::size_t segment) { return scenario.segments[segment].timing; }});
  if (loaded) batch_of(outcome.segment);
  return outcome;
}

Outcome Player::play(const Segment& segment, bool is_last) {
  load(segment);
  if (auto fault = bench.run(batch, segment.timing, is_last, observed)) return {.fault = std::move(fault)};
  return compare(batch);
}

// The bench and the checker have counted some of the seconds of `driving` and `comparing` for themselves.
Profile Player::take_profile() {
  Profile profile = std::exchange(profile_, {});
  profile.packing = std::exchange(bench.packing_seconds, 0);
  profile.model =
      std::clamp(std::exchange(bench.model_seconds, 0), 0.0, std::max(profile.driving - profile.packing, 0.0));
  profile.reference = std::exchange(checker.reference_seconds, 0);
  profile.driving -= profile.packing + profile.model;
  profile.comparing -= profile.reference;
  return profile;
}

// Compares the first lap of the bench's last run and, if that is right, a later one that differs from it. `observed`
// holds the first, and is left with the last that was compared.
Outcome Player::compare(const Batch& cases) {
  Outcome outcome{.mismatch = checker.compare(cases, observed, tally)};
  if (const auto lap = outcome.mismatch ? std::nullopt : bench.take_odd_lap(observed))
    outcome = {.mismatch = checker.compare(cases, observed, tally), .lap = *lap};
  if (outcome.mismatch) outcome.case_in_run = outcome.lap * cases.size() + outcome.mismatch->index;
  return outcome;
}

void Player::load(const Segment& segment) {
  batch.clear();
  for (const Case& tile : segment.cases) batch.push_back(tile);
}

Outcome play_until_it_fails(Player& player, Scenario& scenario) {
  constexpr int most_tries = 32;
  constexpr std::uint64_t most_cycles = 200000;
  const int first_seed = scenario.power_up;
  std::uint64_t cycles = 0;
  for (int seed = power_up_ones;; ++seed) {
    player.tally = {};
    player.bench.activity = {};
    Outcome outcome = player.play(scenario);
    if (outcome.failed()) return outcome;
    cycles += player.bench.activity.cycles;
    const bool gives_up = seed == most_tries || cycles > most_cycles;
    scenario.power_up = gives_up ? first_seed : seed;
    if (gives_up) return outcome;
  }
}

}  // namespace bitexact
