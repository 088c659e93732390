// The coverage goals on values, and the search for a case that hits one or a proof that none can.
#pragma once

#include "golden/batch.hpp"
#include "tb/formula/corners.hpp"

namespace bitexact {

// What has become of a goal that is looked into.
struct Finish {
  std::optional<Solution> witness;
  std::string proof;  // Why it is unreachable. With neither, it is missed.
};

class Goals {
 public:
  // The corners must outlive it.
  Goals(const Corners& corners, std::uint64_t seed);

  [[nodiscard]] std::size_t size() const { return goals_.size(); }
  [[nodiscard]] const Corner& operator[](std::size_t goal) const { return *goals_[goal]; }
  [[nodiscard]] std::optional<std::size_t> number_of(const Corner& corner) const;
  // Set if the ranges alone rule the goal out.
  [[nodiscard]] std::string plain_proof(std::size_t goal) const;
  // Worked out once.
  [[nodiscard]] const Finish& finish(std::size_t goal);
  // The goals that a sample of a batch's lanes hit.
  [[nodiscard]] std::vector<std::size_t> sampled_hits(const Batch& batch) const;

 private:
  const Corners& corners_;
  std::uint64_t seed_;
  std::vector<const Corner*> goals_;
  std::map<std::size_t, Finish> finished_;
  int given_up_ = 0;
};

}  // namespace bitexact
