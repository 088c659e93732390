// Plays a whole scenario on a model and compares what comes back.
#pragma once

#include "tb/check/checker.hpp"
#include "tb/sim/bench.hpp"

namespace bitexact {

// Of the first segment that failed, or else of the last.
struct Outcome {
  std::size_t segment = 0;
  std::optional<ProtocolFault> fault;
  std::optional<Mismatch> mismatch;
  std::size_t lap = 0;  // Of the mismatch.

  [[nodiscard]] bool failed() const { return fault || mismatch; }
};

// Compares the first lap of the bench's last run and, if that is right, a later one that differs from it. `observed`
// holds the first, and is left with the last that was compared.
[[nodiscard]] Outcome compare_laps(Bench& bench, Checker& checker, const Batch& batch, Results& observed, Tally& tally);

// The design and the model must outlive it.
class Player {
 public:
  Player(const Design& design, const ModelInterface& model)
      : bench(design, model), batch(design.contract, host_for(design)) {}

  // Leaves the bench set as it was when the failure showed.
  Outcome play(const Scenario& scenario);
  // One segment after a power-up, or after another, under the bench's scrutiny.
  Outcome play(const Segment& segment, bool is_last);

  Bench bench;
  Tally tally;  // Of everything that was played.
  // Of the segment that was played last.
  Batch batch;
  Results observed;
  Checker checker;

 private:
  void load(const Segment& segment);
};

// Plays the scenario and, while it passes, plays it again from other power-ups: the same seed gives other registers in
// another build. Leaves the seed that failed in the scenario, and only the last try in the player's counts.
Outcome play_until_it_fails(Player& player, Scenario& scenario);

}  // namespace bitexact
