// What a design gives for many revealing cases, lane by lane: the data that hypotheses are fitted to.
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

class Evidence;

// One lane of one case.
struct Sample {
  std::size_t index = 0;
  int row = 0, col = 0;
  const Case* tile = nullptr;
  const Evidence* evidence = nullptr;

  // Of a standard contract.
  Operands operands;
  Conversion<> how;
  Wide sum;  // What the contract expects.
  Wide acc;  // What was converted: the observed raw sum if there is one, else `sum`.
  std::array<std::optional<Wide>, all_results.size()> seen;

  bool wrong_raw = false, wrong_output = false;

  [[nodiscard]] Wide input(InputId id, std::size_t k = 0) const;
  [[nodiscard]] Wide got(const Line& line) const;
  [[nodiscard]] Wide wanted(const Line& line) const;
  [[nodiscard]] const std::optional<Wide>& observed(Result result) const { return seen[static_cast<int>(result)]; }
  [[nodiscard]] bool wrong() const { return wrong_raw || wrong_output; }
};

class Evidence {
 public:
  // Drives revealing_cases() at full rate. Null if the design breaks the protocol. The design must outlive it.
  [[nodiscard]] static std::unique_ptr<Evidence> gather(const Design& design, const ModelInterface& model,
                                                        const std::vector<Case>& failing, std::uint64_t seed);

  // Of cases for which a design gave these results.
  [[nodiscard]] static std::unique_ptr<Evidence> of_results(const Design& design, std::vector<Case> cases,
                                                            const Results& observed, std::uint64_t seed);
  // Its one sample is a wrong value of the cases that were played last.
  [[nodiscard]] static std::unique_ptr<Evidence> of_one_value(const Design& design, std::vector<Case> cases,
                                                              const Player& player, const Mismatch& mismatch);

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
  [[nodiscard]] Wide input(InputId id, std::size_t index, int row, int col, std::size_t k = 0) const;
  [[nodiscard]] Wide value(const Results& results, const Line& line, std::size_t index, int row, int col) const;
  // In the column of an observed result.
  [[nodiscard]] std::vector<std::size_t> wrong_positions(Result result) const;
  // Whether it is observed, and never wrong.
  [[nodiscard]] bool is_right(Result result) const { return observed.has(result) && wrong_positions(result).empty(); }

  // Whether the design's ports would show what they did, had it come to this raw sum, or to this conversion.
  [[nodiscard]] bool shows_sum(const Sample& sample, const Wide& sum) const;
  [[nodiscard]] bool shows(const Sample& sample, const Converted<>& converted) const;
  [[nodiscard]] bool shows(const Sample& sample, Result result, const Wide& value) const;

 private:
  [[nodiscard]] std::vector<std::uint8_t> wrong_stages() const;
  void take_samples(const std::vector<bool>& unsettled, Random& random);
  void add_sample(std::size_t at, std::uint8_t stages);
};

// A port shows only the low bits of a value that it is too narrow for.
[[nodiscard]] inline bool port_shows(const Field& field, const Wide& seen, const Wide& value) {
  return seen == value || trailing_zeros(seen - value) >= field.width;
}

// A hash of the values in each of `count` groups. group_of() gives the group of a position.
template <class GroupOf>
[[nodiscard]] std::vector<std::uint64_t> digests(const Column& column, std::size_t count, GroupOf group_of) {
  std::vector<std::uint64_t> hashes(count);
  with_host(column.host(), [&]<class T>() {
    const std::vector<T>& values = column.as<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::uint64_t& hash = hashes[group_of(i)];
      // Every bit counts, however wide the value is: each half word is mixed in, up to where only the sign is left.
      T rest = values[i];
      for (bool is_last = false; !is_last; rest = rest >> 32) {
        is_last = rest == 0 || rest == -1;
        hash = (hash + static_cast<std::uint64_t>(rest) + 1) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
      }
    }
  });
  return hashes;
}

}  // namespace bitexact
