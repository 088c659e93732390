// Constants, inputs, and the node that names a line.
#include "tb/formula/corners.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

// The reference reads these from the batch.
class Leaf : public InEveryHost<Leaf> {
 public:
  using InEveryHost::InEveryHost;

  template <class T>
  void compute(const Node& node, const Values<T>& values) const {
    std::fill_n(values.results, values.count, static_cast<T>(node.number));
  }

  Span span(const Node& node, OperandSpans& operands) const override {
    return is_a(node, OpKind::constant) ? Span::of(node.number) : operands.input(node.input);
  }

  void add_faults(FaultList& list, NodeId id) const override { add_input_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    if (!is_a(site.node, OpKind::constant)) site.choose_input(want);
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Expr value = corners[id];
    const InputId input = value.node().input;
    const Contract& contract = corners.formula.contract;
    const Domain& domain = contract.domains[input];
    if (!domain.fixed.empty()) return;
    std::vector<Wide> values(domain.choices.begin(), domain.choices.end());
    if (values.empty()) values = {domain.range.min, domain.range.max};
    for (const Wide& end : values) {
      corners.add({.node = id,
                   .name = "the value " + contract.value_text(input, end),
                   .condition = value.is(end),
                   .steer = steer_into(only(end)),
                   .weight = 2});
    }
    for (int bit = 0; bit < bit_length(domain.range.largest_magnitude()) && domain.choices.empty(); ++bit) {
      // One bit alone, and one bit away from an end, which tries each bit of a comparison with that end.
      const Wide power = power_of_two(bit);
      std::vector<Wide> near{power, -power, domain.range.min + power, domain.range.max - power};
      std::erase_if(near, [&](const Wide& one) { return !domain.range.contains(one); });
      const auto steer = [near](Site& site, const Want&) { site.reach(Want::exactly(site.random.pick(near))); };
      if (!near.empty()) corners.add({.node = id, .steer = steer});
    }
  }
};

// Where the design's own value takes the place of the expected one.
class NamedLine : public Elementwise<NamedLine, 1> {
 public:
  NamedLine() : Elementwise({.kind = OpKind::line}) {}

  template <class T>
  T of(const Node&, const T& value) const {
    return value;
  }
  Span bounds(const Node&, OperandSpans& operands) const { return operands[0]; }
  void steer(Site& site, const Want& want) const override { site.steer(0, want); }

  void add_corners(Corners& corners, NodeId id) const override {
    const Line* raw = corners.formula.find(Result::raw);
    const bool is_raw = raw != nullptr && raw->node == id;
    if (is_a(corners[id][0].node(), OpKind::sum) || !(is_raw || corners.is_observed(id))) return;
    corners.add_magnitudes(id, is_raw);
  }
};

}  // namespace

Operators leaf_operators() {
  static const Leaf constant({.kind = OpKind::constant}), input({.kind = OpKind::input}), past({.kind = OpKind::past});
  static const NamedLine line;
  return {&constant, &input, &past, &line};
}

}  // namespace bitexact
