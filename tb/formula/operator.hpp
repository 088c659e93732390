// What an operator is: its value, its span, how to get a wanted result from it, its corners and its faults.
#pragma once

#include <initializer_list>
#include <span>

#include "tb/formula/formula.hpp"
#include "tb/formula/want.hpp"

namespace bitexact {

class Corners;
class FaultList;
class Site;

// So many terms in a row, each within one span.
struct TermRun {
  Span span;
  Range count;
};

// The spans of a node's operands. Each is worked out only if it is asked for.
class OperandSpans {
 public:
  virtual ~OperandSpans() = default;
  [[nodiscard]] virtual const Span& operator[](std::size_t operand) = 0;
  // Of the first operand, along k.
  [[nodiscard]] virtual std::vector<TermRun> runs() = 0;
  [[nodiscard]] virtual Span input(InputId input) = 0;
};

// The values of a node's operands at `count` positions, and room for its own. A reduction is given one position, and
// its first operand there has `terms` values that lie `stride` apart.
template <class T>
struct Values {
  std::array<const T*, 3> operands{};
  T* results = nullptr;
  std::size_t count = 0, terms = 0, stride = 0;
};

// Grouped by the file in operators/ that has the class.
enum class OpKind {
  // Leaves.
  constant,
  input,
  past,
  line,
  // Arithmetic.
  add,
  subtract,
  multiply,
  shift_left,
  abs,
  leading_zeros,
  // Rounding.
  round,
  divide,
  low_bits,
  float32,
  // Limits.
  min,
  max,
  clamp,
  wrap,
  // Choices.
  less,
  equal,
  select,
  lookup,
  // Reductions.
  sum,
  accumulate,
  min_of_terms,
  max_of_terms,
  index,
};

struct Signature {
  OpKind kind = OpKind::constant;
  // Its name as a function, and a letter for each argument: v is a value, r a rounding, t a type and n a number. Both
  // are empty for an operator that has a syntax of its own.
  std::string_view name{}, arguments{};
  bool reduces = false;       // It takes the axis k from its first operand.
  bool reaches_ends = true;   // If its operands are independent and each reaches the ends of its span.
  bool orders_terms = false;  // It matters which term is which.
  bool rounds = false;
};

class Operator {
 public:
  explicit Operator(const Signature& given) : signature(given) {}
  virtual ~Operator() = default;

  const Signature signature;

  virtual void evaluate(const Node& node, const Values<std::int64_t>& values) const = 0;
  virtual void evaluate(const Node& node, const Values<Int128>& values) const = 0;
  virtual void evaluate(const Node& node, const Values<Wide>& values) const = 0;
  // Holds every value, and is exact if the operands are constants.
  [[nodiscard]] virtual Span span(const Node& node, OperandSpans& operands) const = 0;
  // Gives values to the operands so that the result is as wanted or, failing that, near it.
  virtual void steer(Site& site, const Want& want) const = 0;
  // Lists where a design is likely to get this node wrong.
  virtual void add_corners(Corners& corners, NodeId id) const = 0;

  // Lists how a design may get it wrong, beyond what may befall any value.
  virtual void add_faults(FaultList&, NodeId) const {}
  // Why the node has no meaning, if it has none.
  [[nodiscard]] virtual std::string objection(const Formula&, const Node&) const { return {}; }
  // Another node with the same value, whatever the operands are.
  [[nodiscard]] virtual std::optional<NodeId> simplified(Formula&, const Node&) const { return std::nullopt; }
  // Whether its operands have values under which the result says little of the first.
  [[nodiscard]] virtual bool hides(Site&) const { return false; }
  // The width of any step on the way to its value that is wider than both that and the operands.
  [[nodiscard]] virtual int working_bits(const Formula&, const Node&) const { return 0; }
};

// `Self` has template <class T> void compute(const Node&, const Values<T>&) const, which serves every host.
template <class Self>
class InEveryHost : public Operator {
 public:
  using Operator::Operator;

  void evaluate(const Node& node, const Values<std::int64_t>& values) const final { self().compute(node, values); }
  void evaluate(const Node& node, const Values<Int128>& values) const final { self().compute(node, values); }
  void evaluate(const Node& node, const Values<Wide>& values) const final { self().compute(node, values); }

 protected:
  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }
};

// An operator that works position by position. `Self` has template <class T> T of(const Node&, const T&...) const, and
// Span bounds(const Node&, OperandSpans&) const for operands that are not all constants.
template <class Self, std::size_t arity>
class Elementwise : public InEveryHost<Self> {
 public:
  using InEveryHost<Self>::InEveryHost;

  template <class T>
  void compute(const Node& node, const Values<T>& values) const {
    const auto [a, b, c] = values.operands;
    for (std::size_t i = 0; i < values.count; ++i) {
      if constexpr (arity == 1) values.results[i] = this->self().template of<T>(node, a[i]);
      if constexpr (arity == 2) values.results[i] = this->self().template of<T>(node, a[i], b[i]);
      if constexpr (arity == 3) values.results[i] = this->self().template of<T>(node, a[i], b[i], c[i]);
    }
  }

  [[nodiscard]] Span span(const Node& node, OperandSpans& operands) const override {
    Wide result;
    Values<Wide> values{.results = &result, .count = 1};
    for (std::size_t i = 0; i < arity; ++i) {
      const Span& operand = operands[i];
      if (!operand.constant()) return this->self().bounds(node, operands);
      values.operands[i] = &operand.value();
    }
    compute(node, values);
    return Span::of(result);
  }
};

using Operators = std::vector<const Operator*>;

// Each is one file in operators/.
[[nodiscard]] Operators leaf_operators();
[[nodiscard]] Operators arithmetic_operators();
[[nodiscard]] Operators rounding_operators();
[[nodiscard]] Operators limit_operators();
[[nodiscard]] Operators choice_operators();
[[nodiscard]] Operators reduction_operators();

[[nodiscard]] const Operators& all_operators();
[[nodiscard]] const Operator* operator_of(OpKind kind);

[[nodiscard]] inline bool is_a(const Node& node, OpKind kind) { return node.op->signature.kind == kind; }
[[nodiscard]] inline bool is_a(const Node& node, std::initializer_list<OpKind> kinds) {
  return std::ranges::find(kinds, node.op->signature.kind) != kinds.end();
}
// Whether it is an input whose values are the numbers of words.
[[nodiscard]] bool is_choice(const Formula& formula, NodeId id);

// Objections that several operators have.
[[nodiscard]] std::string objection_to_shift(const Range& places);
[[nodiscard]] std::string objection_to_index(const Range& indices, const Wide& entries);

}  // namespace bitexact
