// Finds the formula's values among a design's signals, at any delay, lane and width.
#pragma once

#include "tb/sim/player.hpp"
#include "tb/suspects/dataflow.hpp"
#include "tb/suspects/landmarks.hpp"
#include "tb/suspects/signals.hpp"

namespace bitexact {

// In every case, the slice holds a certain value in some cycle.
struct Match {
  Slice slice;
  Landmark landmark;
  bool is_signed = false;   // How its bits must be read for that.
  int places = 0;           // It holds the value times 2 to this.
  std::optional<int> lead;  // The fewest cycles before the result, if some count is the same in all cases.

  // Whether the slice has room for every value of the landmark, and not only for those that were traced.
  [[nodiscard]] bool has_room(const Formula& formula) const;
};

struct Matches {
  std::size_t cases = 0, wrong_cases = 0;
  // The value is the landmark's own. The later in the formula, the later here.
  std::vector<Match> right;
  // The value is one from which the formula, if it stands for the landmark, gives what the design gave.
  std::vector<Match> wrong;
};

// Plays the cases at full rate, with an eye on the lane and the result of the mismatch. Only variables that the
// distances reach are looked at, the nearest first. Finds nothing unless some of the cases are wrong.
[[nodiscard]] Matches match_signals(const Design& design, const FlatDesign& flat, const ModelInterface& model,
                                    const Scenario& cases, const Mismatch& lane,
                                    const std::vector<Distance>& distances);

}  // namespace bitexact
