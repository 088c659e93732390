#include "tb/sim/player.hpp"

namespace bitexact {

Outcome compare_laps(Bench& bench, Checker& checker, const Batch& batch, Results& observed, Tally& tally) {
  if (auto mismatch = checker.compare(batch, observed, tally)) return {.mismatch = std::move(mismatch)};
  const auto lap = bench.take_odd_lap(observed);
  return lap ? Outcome{.mismatch = checker.compare(batch, observed, tally), .lap = *lap} : Outcome{};
}

Outcome Player::play(const Scenario& scenario) {
  bench.scrutiny = Scrutiny::results;
  bench.valid_follows_reset = scenario.valid_follows_reset;
  bench.power_up(scenario.power_up);
  Outcome outcome;
  for (std::size_t index = 0; index < scenario.segments.size() && !outcome.failed(); ++index) {
    outcome = play(scenario.segments[index], index + 1 == scenario.segments.size());
    outcome.segment = index;
  }
  std::size_t loaded = outcome.segment;
  const auto run_segment = [&](std::size_t index, Results& results) {
    if (std::exchange(loaded, index) != index) load(scenario.segments[index]);
    return bench.run(batch, scenario.segments[index].timing, index + 1 == scenario.segments.size(), results);
  };
  const auto recheck = bench.recheck_assertions(outcome.segment + 1, outcome.failed(), run_segment);
  if (!recheck) {
    if (loaded != outcome.segment) load(scenario.segments[outcome.segment]);
    return outcome;
  }
  observed.clear(batch.host());
  return {.segment = recheck->part, .fault = recheck->fault};
}

Outcome Player::play(const Segment& segment, bool is_last) {
  load(segment);
  if (auto fault = bench.run(batch, segment.timing, is_last, observed)) return {.fault = std::move(fault)};
  return compare_laps(bench, checker, batch, observed, tally);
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
