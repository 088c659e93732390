// Plays a scenario on a model and compares what comes back. Every command that simulates does it with this loop.
#pragma once

#include "tb/check/checker.hpp"
#include "tb/sim/bench.hpp"

namespace bitexact {

// What the caller's own check holds against a case in which the design agrees with the reference.
struct Objection {
  std::size_t index = 0;  // Of the case.
  std::string text;
};

// Of the segment that failed, or else of the last.
struct Outcome {
  std::size_t segment = 0;
  std::optional<ProtocolFault> fault;
  std::optional<Mismatch> mismatch;
  std::size_t lap = 0;          // Of the mismatch.
  std::size_t case_in_run = 0;  // The same, counted in cases through all laps.
  std::optional<Objection> objection;

  [[nodiscard]] bool failed() const { return fault || mismatch || objection; }
  [[nodiscard]] bool has_wrong_sum() const { return mismatch && mismatch->is_raw_stage; }
};

// Worker seconds, added up.
struct Profile {
  double stimulus = 0, packing = 0, driving = 0, model = 0, reference = 0, comparing = 0;
  BITEXACT_MEMBERS(stimulus, packing, driving, model, reference, comparing)
};

// A scenario whose segments are made as they are needed, since a run is too long to hold as cases.
struct LazyScenario {
  int power_up = 1;
  bool valid_follows_reset = false, quiet_idle = false;
  std::size_t segments = 0;
  // Each gives the same when it is asked again. A batch is used only until the next is asked for.
  std::function<const Batch&(std::size_t segment)> batch;
  std::function<Timing(std::size_t segment)> timing;
  // If set, it is called after each segment's comparison.
  std::function<std::optional<Objection>(std::size_t segment)> compared;
  bool stop_at_failure = true;     // A fault in the protocol ends the scenario either way.
  bool fault_comes_first = false;  // Such a fault is the outcome even after a wrong value.
};

// The design and the model must outlive it.
class Player {
 public:
  Player(const Design& design, const ModelInterface& model)
      : bench(design, model), batch(design.contract, host_for(design)) {}

  // The outcome is the first failure, but that a wrong sum comes before any wrong output. Leaves the bench set as it
  // was when the failure showed.
  Outcome play_lazy(const LazyScenario& scenario);
  // The same, up to the first failure. Leaves `batch` with the cases of the outcome's segment.
  Outcome play(const Scenario& scenario);
  // One segment after a power-up, or after another, under the bench's scrutiny.
  Outcome play(const Segment& segment, bool is_last);

  // Where the time of the scenarios since the last call went.
  [[nodiscard]] Profile take_profile();

  Bench bench;
  Tally tally;  // Of everything that was played.
  // Of the segment that was played last.
  Batch batch;
  Results observed;
  Checker checker;

 private:
  void load(const Segment& segment);
  Outcome compare(const Batch& cases);

  Profile profile_;
};

// Plays the scenario and, while it passes, plays it again from other power-ups: the same seed gives other registers in
// another build. Leaves the seed that failed in the scenario, and only the last try in the player's counts.
Outcome play_until_it_fails(Player& player, Scenario& scenario);

}  // namespace bitexact
