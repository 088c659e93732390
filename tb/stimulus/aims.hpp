// What the directed cases of a run are for, and in which order they come.
#pragma once

#include "tb/formula/corners.hpp"

namespace bitexact {

struct Aim {
  enum class Kind {
    corner,
    each_lane,   // A corner, solved anew for each lane's fixed values in one case.
    each_term,   // A corner of a term, which then takes each place in a beat, in a case for each.
    lane_alone,  // Every other lane of an input is zero.
    term_alone,  // So is every other term.
  };
  Kind kind = Kind::corner;
  std::size_t index = 0;  // Of the corner, the lane or the term.
  InputId input = 0;
  bool every_lane = false;                    // If not, alternate rows and columns get other values.
  std::optional<std::pair<int, int>> lane{};  // The row and column that are solved. Random if left out.
  std::optional<std::size_t> term{};          // Where terms differ, the one that is to have the corner.
};

// The extremes come first.
[[nodiscard]] std::vector<Aim> list_aims(const Corners& corners, Random& random);

// How many terms the solver works through, one by one, for a case.
[[nodiscard]] std::size_t slots_of(const Formula& formula);
// How many cases it takes for each of so many terms to have had each place in a beat.
[[nodiscard]] int turns_for(const Contract& contract, int terms);
// Whether an input varies, and one of its values serves lanes that lie apart along those axes.
[[nodiscard]] bool is_shared(const Contract& contract, InputId input, Axes apart);

}  // namespace bitexact
