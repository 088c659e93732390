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
  bool is_raw_stage = false;
};

// Each line that the design shows is compared with what the formula makes of the earlier ones that it shows, so that a
// wrong sum is not counted twice.
class Checker {
 public:
  // Adds to `tally`, and gives the first wrong value of the earliest line that has one.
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
  bool has_flag_ = false;  // Whether `saturated` is the flag of a contract with keys.
};

}  // namespace bitexact
