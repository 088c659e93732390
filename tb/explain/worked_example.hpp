// A wrong value in words and numbers.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/sim/player.hpp"

namespace bitexact {

struct WorkedExample {
  std::string sentence;  // "9 * 1/2 = 4.5 gave 5, expected 4."
  WrongValue wrong;
};

// The mismatch is of the segment that the player played last.
[[nodiscard]] WorkedExample worked_example(const Design& design, const Player& player, const Mismatch& mismatch);

}  // namespace bitexact
