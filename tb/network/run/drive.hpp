// Drives one layer's tiles through a design in worker processes, beside the golden reference.
#pragma once

#include "tb/network/tiling.hpp"
#include "tb/run/runner.hpp"

namespace bitexact {

// One integer for each of a layer's outputs, in memory that workers share with their parent. All start as 0.
class SharedValues {
 public:
  explicit SharedValues(std::size_t size);
  SharedValues(const SharedValues&) = delete;
  SharedValues& operator=(const SharedValues&) = delete;
  ~SharedValues();

  [[nodiscard]] std::span<std::int64_t> values() const { return values_; }

 private:
  std::span<std::int64_t> values_;
};

// The first lane that broke the design's contract.
struct WrongLane {
  std::int64_t output = 0;  // Its index in the layer's output.
  Result result = Result::raw;
  Wide expected, got;
  BITEXACT_MEMBERS(output, result, expected, got)
};

struct LayerDrive {
  RunRecord record;  // With a finding if anything went wrong; the first wrong sum comes before any wrong output.
  std::optional<WrongLane> wrong;
  bool complete = true;  // A fault in the protocol ends the layer early.
};

struct DriveTarget {
  std::span<std::int64_t> sums, outputs;  // Shared with the workers. Either is empty if the design does not give it.
  std::function<void(double share)> progress;
};

// Of `options`, it uses the seed, the jobs and the stalls; there are none unless they are asked for.
[[nodiscard]] LayerDrive drive_layer(const Design& design, const ModelLibrary& library, Tiling& tiling,
                                     const RunOptions& options, const DriveTarget& target);

}  // namespace bitexact
