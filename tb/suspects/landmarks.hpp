// The values that a design is likely to hold on its way to one lane's result: the formula's nodes, and the steps that
// hardware takes between them.
#pragma once

#include <optional>

#include "golden/batch.hpp"
#include "tb/formula/formula.hpp"

namespace bitexact {

// Every node that a result depends on, in one lane of one case.
class LaneValues {
 public:
  LaneValues(const Batch& batch, std::size_t index, int row, int col, const std::vector<NodeId>& cone);

  // One value, or one for each term.
  [[nodiscard]] const std::vector<Wide>& operator[](NodeId id) const { return values_[id]; }
  // The last of `later`, which are the nodes that depend on `id`, if that had this value. None of them has the axis k.
  // Nothing if an operator has no value there.
  [[nodiscard]] std::optional<Wide> result_with(NodeId id, Wide value, const std::vector<NodeId>& later);

 private:
  void evaluate(NodeId id);

  const Formula* formula_;
  std::size_t terms_;
  std::vector<std::vector<Wide>> values_;
};

struct Landmark {
  enum class Form {
    value,
    magnitude,
    term,         // At k = `first`.
    partial_sum,  // Of a sum: `count` terms from `first` on, and the addend if there is one.
    floor,        // Of a rounding: the bits that it keeps,
    halves,       // those and the next,
    nudged,       // and its operand plus a half.
  };

  NodeId node = 0;
  Form form = Form::value;
  std::size_t first = 0, count = 0;
  std::optional<NodeId> addend;

  [[nodiscard]] bool is_of_some_terms() const { return form == Form::term || form == Form::partial_sum; }
  // Nothing if the case is too short for it, or it is too wide for a host integer.
  [[nodiscard]] std::optional<Int128> value_in(const Formula& formula, const LaneValues& values) const;
  [[nodiscard]] Range range(const Formula& formula) const;
  [[nodiscard]] std::string text(const Formula& formula) const;
};

// In the order in which they are computed.
[[nodiscard]] std::vector<Landmark> landmarks_of(const Formula& formula, const std::vector<NodeId>& cone);

}  // namespace bitexact
