// A formula: named lines over a graph of operators, with the span of every node.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "golden/contract.hpp"
#include "tb/formula/span.hpp"

namespace bitexact {

class Operator;
using NodeId = std::size_t;

inline constexpr int largest_shift = 255, widest_node = 1024;
inline constexpr int widest_value = 128, widest_operand = 32;  // Of an input, and of one with the axis k.
// So that a set of inputs fits in one word, with a bit to spare.
inline constexpr std::size_t most_named_inputs = 46;

struct Node {
  const Operator* op = nullptr;
  std::vector<NodeId> operands;
  // What an operator takes besides its operands.
  Wide number;
  Rounding rounding = Rounding::floor;
  Format type;
  InputId input = 0;
  std::shared_ptr<const std::vector<Wide>> table;  // The values of `input`, if that is a table.
  std::string text;                                // What users call it.

  // Formula::add() works out the rest.
  Axes axes;
  Span span;
  std::uint64_t support = 0;  // A bit for each input that it depends on.
  bool tight = true;          // Both ends of its span occur.
  bool mixes_terms = false;   // Its value at one k depends on inputs at another.

  [[nodiscard]] bool depends_on(InputId id) const { return (support >> id & 1) != 0; }
};

// Whether cases choose its values.
[[nodiscard]] inline bool varies(const Domain& domain) { return !domain.constant() && domain.fixed.empty(); }

// Where a line's values are kept. Lines of these names feed the counts of a run; any other has a number after them.
enum class Result { raw, pre_clip, out, saturated };
inline constexpr std::array all_results{Result::raw, Result::pre_clip, Result::out, Result::saturated};
inline constexpr std::array<std::string_view, 4> result_names{"raw", "pre_clip", "out", "saturated"};
[[nodiscard]] inline std::string_view name_of(Result result) { return result_names.at(static_cast<int>(result)); }

struct Line {
  std::string name, text;
  NodeId node = 0;
  Result result = Result::raw;
  Axes axes;                  // Of its values in a case.
  bool is_raw_stage = false;  // It is `raw`, or comes before it.
};

class Formula {
 public:
  explicit Formula(Contract inputs);

  Contract contract;       // Without a formula of its own.
  std::deque<Node> nodes;  // Each after its operands.
  std::vector<Line> lines;

  // Gives a node that is there already if one has the same value. The operator must have no objection to the draft.
  NodeId add(Node draft);
  NodeId constant(const Wide& value);
  NodeId input(InputId input);

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[id]; }
  [[nodiscard]] const Line* find(std::string_view name) const;
  [[nodiscard]] const Line* find(Result result) const;
  // The nodes that the roots depend on, themselves included, in order.
  [[nodiscard]] std::vector<NodeId> cone(const std::vector<NodeId>& roots) const;

  // Whether past() is taken of this input, or of any.
  [[nodiscard]] bool recalls(InputId input) const { return (recalled_ >> input & 1) != 0; }
  [[nodiscard]] bool has_history() const { return recalled_ != 0; }
  // Whether some term cannot take the place of another.
  [[nodiscard]] bool terms_differ() const { return terms_differ_; }
  // One row and column for each set of fixed values, where those differ from lane to lane.
  [[nodiscard]] std::vector<std::pair<int, int>> distinct_lanes() const;

 private:
  void derive(Node& node);
  void narrow_by_fixed_values(NodeId id);

  using Identity = std::tuple<const Operator*, std::vector<NodeId>, Wide, Rounding, int, bool, InputId>;
  std::map<Identity, NodeId> known_;
  std::uint64_t recalled_ = 0;
  bool terms_differ_ = false;
  Axes differing_lanes_;
};

}  // namespace bitexact
