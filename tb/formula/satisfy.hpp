// Decides, with a SAT solver and by bisection, whether a node of a formula can be other than 0.
#pragma once

#include "tb/formula/lane.hpp"
#include "tb/logic/sat.hpp"

namespace bitexact {

struct Satisfied {
  formal::Answer answer = formal::Answer::unknown;
  Solution solution;  // Of Answer::possible. It has been checked.
};

// The work is limited by a count of the solver's conflicts, so the answer does not depend on the machine.
[[nodiscard]] Satisfied satisfy(Lane& lane, NodeId condition, int most_conflicts);

// True if a search finds a case in which it is. That it never is may be too hard to prove, as of a variance.
[[nodiscard]] bool may_be_negative(const Formula& formula, NodeId id);

}  // namespace bitexact
