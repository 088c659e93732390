// Compares results with the golden reference, stage by stage.
#pragma once

#include "golden/batch.hpp"
#include "tb/check/results.hpp"
#include "tb/check/tally.hpp"

namespace bitexact {

struct Mismatch {
  std::size_t index = 0;  // Of the case.
  int row = 0, col = 0;
  Result result = Result::raw;
  Wide expected, got;
};

// Raw sums are compared with the true sums. Outputs are compared with the conversion of the raw sum that the design
// gave, where it gives one, so that a wrong sum is not counted twice.
class Checker {
 public:
  // Adds to `tally`, and gives the first wrong raw sum or, if there is none, the first wrong output.
  std::optional<Mismatch> compare(const Batch& batch, const Results& observed, Tally& tally);
  // Adds the last batch to the histogram.
  void sample(Tally& tally) const;

  // Of the last batch. It has raw and, if the contract has an output, pre_clip and out; saturated only after a
  // mismatch.
  [[nodiscard]] const Results& expected() const { return expected_; }
  // Fills in the expected `saturated`.
  void expect_saturated();

  double reference_seconds = 0;

 private:
  std::optional<Mismatch> locate(const Batch& batch, const Results& observed, Tally& tally);

  Results expected_;
};

}  // namespace bitexact
