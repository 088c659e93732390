// Directed timings: the hardest that a lawful neighbour can be, sized to the design's own pace.
#pragma once

#include "tb/design/design.hpp"
#include "tb/sim/scenario.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// A timing, and the random cases that it is for.
struct Drill {
  std::size_t cases = 1;  // In one lap.
  Range terms;
  Timing timing;

  [[nodiscard]] std::uint64_t length() const { return cases * timing.laps; }
};

// How a design takes its shortest cases.
struct Pace {
  std::uint64_t latency = 1;   // Cycles for one case alone.
  std::uint64_t period = 1;    // Cycles for each further one at full rate.
  std::uint64_t capacity = 0;  // Cases in flight when it pushes back.
};

// From the beats of its channels, for as long as nothing is measured.
[[nodiscard]] Pace likely_pace(const Design& design);

inline constexpr std::size_t measured_cases = 9;
inline constexpr int long_gap = 4200;  // Cycles. Every design is given gaps of at least this length.

// Whether every input comes to a stop when these signals are withheld. One without ready, which follows no other, does
// not: no neighbour of such a design may stall it for long.
[[nodiscard]] bool comes_to_rest(const Binding& binding, std::uint32_t signals);
// The most beats that an input takes for a case of this length.
[[nodiscard]] std::size_t input_beats(const Design& design, int terms);

struct PacingOptions {
  bool may_stall = true;
  bool brief = false;           // Fewer drills of each kind, and fewer cycles for the long runs.
  std::uint64_t least_run = 0;  // Cases in a long run, where that is more than usual.
};

// One case, then `measured_cases`, at full rate.
[[nodiscard]] std::vector<Drill> measuring_drills(const Design& design);
// The shortest cases with no reset, enough to wrap the design's counters. First at full
// rate and then, if it may stall, with the design full at the start and wherever a count passes a power of two.
[[nodiscard]] std::vector<Drill> long_runs(const Design& design, const Pace& pace, const PacingOptions& options);

// Long rests, waiting receivers, gaps of every length, steady rates, and resets in every cycle and at every fill.
[[nodiscard]] std::vector<Drill> pacing_drills(const Design& design, const Pace& pace, const PacingOptions& options,
                                               Random& random);

}  // namespace bitexact
