// Spaces that are small enough to go through in full: values of the inputs, and lengths of a sum.
#pragma once

#include "tb/stimulus/stimulus.hpp"

namespace bitexact {

class Sweep {
 public:
  // The contract must outlive it. With `one_configuration`, what is configuration is not swept.
  Sweep(const Contract& contract, bool one_configuration);

  // 0 if the contract has no such space.
  [[nodiscard]] std::uint64_t cases() const { return value_cases_ + lengths_.size(); }
  // Such as "all 65,536 pairs of x and w, in every lane".
  [[nodiscard]] const std::string& description() const { return description_; }
  // Replaces the batch's cases with those of the sweep from number `first` on. What is not swept is random.
  void draw(const Stimulus& stimulus, std::uint64_t first, std::size_t count, Random& random, Batch& batch) const;

 private:
  void plan_operands();
  void plan_values();
  void plan_lengths();
  void apply_to_operands(Batch& batch, std::uint64_t first) const;
  void apply_to_values(Batch& batch, std::uint64_t first) const;

  const Contract& contract_;
  bool one_configuration_;
  std::vector<InputId> swept_;  // The fastest first.
  std::uint64_t value_cases_ = 0, combinations_ = 1;
  int terms_ = 1, terms_apart_ = 1;  // The second: how many terms in a row each go through all combinations.
  std::vector<int> lengths_;
  std::string description_;
};

}  // namespace bitexact
