// Turns an aim into a case: settings that allow it, the sum that meets it, and operands that give exactly that sum.
#pragma once

#include "golden/batch.hpp"
#include "tb/stimulus/aim.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

class CaseSolver {
 public:
  // The contract must outlive it.
  explicit CaseSolver(const Contract& contract);

  // Always a case that the contract allows; it meets the aim if the solver finds a way. The keys that are
  // configuration are taken from `configured`, if there is one.
  [[nodiscard]] Case solve(const Aim& aim, const Case* configured, Random& random) const;
  // Adds the cases to `batch`. Configuration lasts for a few aims, or for all if `one_configuration`.
  void solve_all(std::span<const Aim> aims, bool one_configuration, Random& random, Batch& batch) const;

 private:
  const Contract& contract_;
  std::vector<PerKey<int>> modes_;
  Case blank_;
};

}  // namespace bitexact
