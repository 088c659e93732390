// Spaces that are small enough to go through in full.
#pragma once

#include <cstdint>
#include <string>

#include "golden/batch.hpp"

namespace bitexact {

class Sweep {
 public:
  // The contract must outlive it.
  explicit Sweep(const Contract& contract);

  // 0 if the contract has no such space.
  [[nodiscard]] std::uint64_t cases() const { return cases_; }
  // Such as "all 65,536 pairs of x and w in every lane".
  [[nodiscard]] const std::string& description() const { return description_; }
  // The contract that the batches for apply() are drawn under: the same, but with the sum's length fixed.
  [[nodiscard]] const Contract& drawn_under() const { return drawn_under_; }
  // Turns random cases into those of the sweep from number `first` on. What is not swept stays random.
  void apply(Batch& batch, std::uint64_t first) const;

 private:
  void apply_to_operands(Batch& batch, std::uint64_t first) const;

  Contract drawn_under_;
  std::uint64_t cases_ = 0;
  std::vector<Key> swept_;  // Of a conversion block, the fastest first.
  std::string description_;
};

}  // namespace bitexact
