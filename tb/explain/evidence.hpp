// What a design gives for many telling cases, lane by lane: the data that hypotheses are fitted to.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tb/sim/player.hpp"
#include "tb/support/random.hpp"

namespace bitexact {

// The inputs of one lane's sum.
struct Operands {
  std::vector<Int128> x, w;
  Int128 x_zero = 0, w_zero = 0;
  Wide bias;

  [[nodiscard]] int terms() const { return static_cast<int>(x.size()); }
  [[nodiscard]] Int128 product(int k) const { return (x[k] - x_zero) * (w[k] - w_zero); }
};

// One lane of one case.
struct Sample {
  std::size_t index = 0;
  int row = 0, col = 0;
  const Case* tile = nullptr;
  Operands operands;
  Conversion<> how;
  Wide sum;  // What the contract expects.
  Wide acc;  // What was converted: the observed raw sum if there is one, else `sum`.
  std::array<std::optional<Wide>, all_results.size()> seen;
  bool wrong_raw = false, wrong_output = false;

  [[nodiscard]] const std::optional<Wide>& observed(Result result) const { return seen[static_cast<int>(result)]; }
  [[nodiscard]] bool wrong() const { return wrong_raw || wrong_output; }
};

class Evidence {
 public:
  // Drives solved and random cases at full rate, and `suspects` with many variations of them. Null if the design
  // breaks the protocol. The design must outlive it.
  [[nodiscard]] static std::unique_ptr<Evidence> gather(const Design& design, const ModelInterface& model,
                                                        const std::vector<Case>& suspects, std::uint64_t seed);

  explicit Evidence(const Design& checked) : design(checked), contract(checked.contract) {}

  const Design& design;
  const Contract& contract;
  std::vector<Case> cases;
  Results observed, expected;
  Tally tally;
  std::vector<Sample> samples;  // The wrong ones first. Of a large tile, only some lanes.

  [[nodiscard]] bool sees_raw() const { return observed.has(Result::raw); }
  [[nodiscard]] std::size_t position(std::size_t index, int lane) const { return index * contract.lanes() + lane; }
  [[nodiscard]] int lane_of(const Sample& sample) const { return sample.row * contract.cols + sample.col; }
  [[nodiscard]] Operands operands(std::size_t index, int row, int col) const;

  // Whether the design's ports would show what they did, had it come to this raw sum, or to this conversion.
  [[nodiscard]] bool shows_sum(const Sample& sample, const Wide& sum) const;
  [[nodiscard]] bool shows(const Sample& sample, const Converted<>& converted) const;
  [[nodiscard]] bool shows(const Sample& sample, Result result, const Wide& value) const;

 private:
  void take_samples(Random& random);
};

// The cases of the first failure in a short run of fresh stimulus with stalls; none if the design passes.
[[nodiscard]] std::optional<Segment> first_failure(const Design& design, const ModelInterface& model,
                                                   std::uint64_t seed);

}  // namespace bitexact
