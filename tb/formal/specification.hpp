// The contract as logic: a case that stands for all cases, and its conversion. It shares nothing with rtl/.
#pragma once

#include "golden/case.hpp"
#include "tb/logic/word.hpp"

namespace bitexact::formal {

// Some value of the domain under every assignment, and each value under some assignment. A proof therefore assumes
// nothing about its variables, and cannot hold for want of an input.
[[nodiscard]] Word any_value(Logic& logic, const Domain& domain);

// The same for a whole case, but for x and w.
struct AnyCase {
  AnyCase(Logic& logic, const Contract& contract, bool ordered_clamps = true);

  [[nodiscard]] const Word& at(Key key, int index) const { return values[key][values[key].size() > 1 ? index : 0]; }
  // Of a conversion block.
  [[nodiscard]] Case under(const Logic& logic, const Contract& contract, const Assignment& assignment) const;

  PerKey<std::vector<Word>> values;  // As in a Case.
};

// What the contract makes of one lane's acc, and then of its pre_clip. The contract must have `out`.
[[nodiscard]] Word specified_pre_clip(Logic& logic, const Contract& contract, const AnyCase& tile, int lane);
[[nodiscard]] Word specified_out(Logic& logic, const Contract& contract, const AnyCase& tile, int lane,
                                 const Word& pre_clip);

}  // namespace bitexact::formal
