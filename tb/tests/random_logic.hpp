// Random combinational logic on a byte `d`, in the SystemVerilog that Icarus 11 reads.
#pragma once

#include <string>
#include <vector>

#include "tb/support/random.hpp"

namespace bitexact::test {

struct RandomLogic {
  struct Signal {
    std::string name;
    int width = 0;
  };

  std::string text;  // Declarations and statements.
  std::vector<Signal> signals;
};

// Some signals are x for some inputs: a select out of range, a division by 0, an x default. An x only goes through
// operators for which four-state simulation is exact. Elsewhere it is no judge: `if (x)` hides an x that hardware would
// show, and `x * 0` shows one that no hardware has.
[[nodiscard]] RandomLogic random_logic(Random& random);

// The text with one operator or sign changed, which may or may not change what it computes.
[[nodiscard]] std::string with_one_slip(std::string text, Random& random);

}  // namespace bitexact::test
