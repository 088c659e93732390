#include "tb/sim/player.hpp"

namespace bitexact {

Outcome Player::play(const Scenario& scenario) {
  bench.power_up(scenario.power_up);
  Outcome outcome;
  for (std::size_t index = 0; index < scenario.segments.size() && !outcome.failed(); ++index) {
    outcome = play(scenario.segments[index], index + 1 == scenario.segments.size());
    outcome.segment = index;
  }
  return outcome;
}

Outcome Player::play(const Segment& segment, bool is_last) {
  batch.clear();
  for (const Case& tile : segment.cases) batch.push_back(tile);
  Outcome outcome{.fault = bench.run(batch, segment.timing, is_last, observed)};
  if (!outcome.fault) outcome.mismatch = checker.compare(batch, observed, tally);
  return outcome;
}

Outcome play_until_it_fails(Player& player, Scenario& scenario) {
  constexpr int most_tries = 32;
  constexpr std::uint64_t most_cycles = 200000;
  const int first_seed = scenario.power_up;
  std::uint64_t cycles = 0;
  for (int seed = 1;; ++seed) {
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
