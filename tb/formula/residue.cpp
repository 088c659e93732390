#include "tb/formula/residue.hpp"

namespace bitexact {

Closest closest_above(const Wide& factor, const Wide& target, const Wide& modulus, const Range& range) {
  Closest best{range.min, floor_mod(range.min * factor - target, modulus)};
  // Moving `at` by up_step raises the excess by `up`, and by down_step lowers it by `down`. Each turn makes one of
  // them smaller with the other, so `down` passes through every record that a longer step can set.
  Wide up = floor_mod(factor, modulus), up_step = 1, down = modulus, down_step = 0;
  while (best.excess > 0 && down_step <= range.max - best.at) {
    if (down <= best.excess) {
      const Wide times = std::min(best.excess / down, (range.max - best.at) / down_step);
      best.at += times * down_step;
      best.excess -= times * down;
    } else if (up == 0) {
      break;
    } else if (up >= down) {
      const Wide times = up / down;
      up -= times * down;
      up_step += times * down_step;
    } else {
      const Wide times = std::min((down - 1) / up, ceil_div(down - best.excess, up));
      down -= times * up;
      down_step += times * up_step;
    }
  }
  return best;
}

}  // namespace bitexact
