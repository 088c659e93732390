// A case that stands for all cases, as logic.
#pragma once

#include "golden/case.hpp"
#include "tb/formula/circuit.hpp"

namespace bitexact::formal {

// Whether each case is known whole to a proof: it has one length, no past, and no reduction over more than one term.
[[nodiscard]] bool is_provable(const Contract& contract);

// It has operands only if the contract is provable.
struct AnyCase {
  AnyCase(Logic& logic, const Contract& contract, bool ordered_clamps = true);

  [[nodiscard]] const Word& at(InputId input, std::size_t position) const {
    return values[input][values[input].size() > 1 ? position : 0];
  }
  [[nodiscard]] Case under(const Logic& logic, const Contract& contract, const Assignment& assignment) const;
  // What the contract makes of one lane. This case and the contract must outlive it.
  [[nodiscard]] FormulaCircuit lane(Logic& logic, const Contract& contract, int row, int col) const;

  PerInput<std::vector<Word>> values;  // By Contract::position().
};

}  // namespace bitexact::formal
