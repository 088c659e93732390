// A wrong value of any formula, in the user's own names.
#include "tb/explain/worked_example.hpp"
#include "tb/formula/lane.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_terms_shown = 8;

// The lane's inputs that the wrong line depends on, and the lines between. It stops at those that the design shows.
class WorkedLane {
 public:
  WorkedLane(const Design& design, const Batch& batch, const Mismatch& at, const Results& observed,
             const Results& expected)
      : contract_(design.contract),
        formula_(*contract_.formula),
        batch_(batch),
        at_(at),
        observed_(observed),
        expected_(expected) {
    const NodeId wrong = formula_.find(at.result)->node;
    std::vector<bool> needed(wrong + 1);
    needed[wrong] = true;
    for (NodeId id = wrong + 1; id-- > 0;) {
      if (!needed[id]) continue;
      const Node& node = formula_[id];
      const Line* line =
          is_a(node, OpKind::line) && id != wrong ? &formula_.lines[static_cast<std::size_t>(node.number)] : nullptr;
      if (line != nullptr) add_line(*line);
      if (is_a(node, OpKind::input) || is_a(node, OpKind::past)) add_input(node);
      if (line != nullptr && observed.has(line->result)) continue;
      for (const NodeId operand : node.operands) needed[operand] = true;
    }
    std::ranges::reverse(inputs);
    std::ranges::reverse(lines);
  }

  std::vector<std::string> inputs, lines;

 private:
  void add_line(const Line& line) {
    const Results& source = observed_.has(line.result) ? observed_ : expected_;
    if (!source.has(line.result)) return;
    const Wide value =
        source[line.result][at_.index * contract_.width(line.axes) + contract_.position(line.axes, at_.row, at_.col)];
    lines.push_back(fmt::format("{} = {}", line.name, value));
  }

  void add_input(const Node& node) {
    const std::size_t terms = node.axes.k ? batch_.terms(at_.index) : 1;
    std::vector<std::string> values;
    for (std::size_t k = 0; k < std::min(terms, most_terms_shown); ++k) {
      const std::size_t index = is_a(node, OpKind::past) ? at_.index - std::min(at_.index, k) : at_.index;
      const Wide value =
          batch_.get(node.input, index, contract_.position(contract_.axes(node.input), at_.row, at_.col, k));
      values.push_back(contract_.value_text(node.input, value));
    }
    if (terms > most_terms_shown) values.push_back(fmt::format("... {} in all", terms));
    inputs.push_back(fmt::format("{} = {}", node.text, node.axes.k ? "[" + join(values) + "]" : values.front()));
  }

  const Contract& contract_;
  const Formula& formula_;
  const Batch& batch_;
  const Mismatch& at_;
  const Results &observed_, &expected_;
};

}  // namespace

WorkedExample worked_formula(const Design& design, const Batch& batch, const Mismatch& mismatch,
                             const Results& observed, const Results& expected) {
  const Line& line = *design.contract.formula->find(mismatch.result);
  const Field& field = *design.binding.find(mismatch.result);
  const WorkedLane lane(design, batch, mismatch, observed, expected);
  const WrongValue wrong{.where = where_text(design, field, mismatch),
                         .input = join(lane.inputs),
                         .lines = join(lane.lines),
                         .expected = with_hex(mismatch.expected, field),
                         .got = with_hex(mismatch.got, field)};
  return {.sentence = fmt::format("{} = {} is {}, but the design gave {}.", line.name, line.text, mismatch.expected,
                                  mismatch.got),
          .wrong = wrong};
}

}  // namespace bitexact
