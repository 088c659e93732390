// Takes the products out of a function, so that a SAT solver can work on it. Two multipliers that are built differently
// are beyond a solver, so products whose operands are proved equal become one.
#pragma once

#include "tb/logic/deadline.hpp"
#include "tb/logic/word.hpp"

namespace bitexact::formal {

// What is put in the place of each product that remains.
struct Treatment {
  enum class Kind {
    cut,     // Any value of its range with the right sign. What is impossible then was impossible before.
    gates,   // A multiplier. The function stays the same.
    pinned,  // A multiplier whose second operand must be `operand`. What is possible then was possible before.
  };
  Kind kind = Kind::cut;
  Wide operand;
};

struct WithoutProducts {
  WithoutProducts(const Logic& from, Bit function, const Treatment& treatment, Deadline deadline);

  Logic logic;
  Bit bit = no;
  std::vector<Logic::Product> products;  // Those that remained, with the bits that stand for them.
};

// Values for a pinned operand that may bring about what `assignment` does with the product cut.
[[nodiscard]] std::vector<Wide> promising_operands(const WithoutProducts& cut, const Assignment& assignment);

}  // namespace bitexact::formal
