// Long sums and wide products are too hard for a solver, so it is asked up to three questions. The first has any value
// of its span in place of each product and each reduction. The second has the products, and one term that bounds each
// reduction. Every true case is among those of either, so what is impossible there is impossible. What is possible
// there is handed to the lane, which makes up factors and terms that give those values. Where it cannot and the sum is
// short, the third question has every term. Bisection has its turn after the first, or last if there is no product.
#include "tb/formula/satisfy.hpp"

#include <utility>

#include "tb/formula/bisect.hpp"
#include "tb/formula/circuit.hpp"
#include "tb/formula/corners.hpp"

namespace bitexact {
namespace {

using namespace formal;

constexpr int most_terms_in_full = 64, realisations = 24, conflicts_for_a_sign = 3000, attempts_for_a_sign = 200;
constexpr std::int64_t steps_for_a_conflict = 100;  // Of bisection, in about the same time.
constexpr double no_deadline = 1e9, gates_for_a_conflict = 12500;

enum class Detail { no_products, one_term, every_term };

class Question {
 public:
  Question(Lane& lane, int row, int col, Detail detail)
      : lane_(lane),
        formula_(lane.formula),
        contract_(formula_.contract),
        row_(row),
        col_(col),
        in_full_(detail == Detail::every_term) {
    circuit_.keeps_products = detail == Detail::no_products;
    circuit_.input = [this](const Node& leaf, int k) { return variable(leaf.input, in_full_ || leaf.axes.k ? k : -1); };
    if (!in_full_) circuit_.summary = [this](NodeId id) { return summary(id); };
  }

  Satisfied ask(NodeId condition, int most_conflicts) {
    lane_.start(row_, col_);
    Bit function = no;
    for (int k = 0; k < (in_full_ && formula_[condition].axes.k ? contract_.max_terms() : 1); ++k) {
      const Bit holds = any(logic_, circuit_.word(condition, k));
      function = logic_.or_gate(function, logic_.and_gate(circuit_.has_term(k), holds));
    }
    add_order();
    function = logic_.and_gate(function, facts_);
    if (function == no) return {.answer = Answer::impossible};
    const Deadline never(no_deadline);
    Simulation simulation(logic_, {&function, 1});
    Decision decision = enumerate(simulation, function, most_conflicts * gates_for_a_conflict, never);
    if (decision.answer == Answer::unknown) decision = solve(logic_, function, most_conflicts, never);
    if (decision.answer != Answer::possible) return {.answer = decision.answer};
    for (int attempt = 0; attempt < (totals_.empty() ? 1 : realisations); ++attempt) {
      realise(decision.witness, attempt % 4 != 3);
      if (lane_.holds(condition)) return {.answer = Answer::possible, .solution = lane_.solution()};
    }
    return {};
  }

 private:
  // Unless the question has every term, the one term is at k = 0 and an input without that axis is at -1.
  const Word& variable(InputId input, int k) {
    const auto [entry, is_new] = variables_.try_emplace({input, k});
    if (!is_new) return entry->second;
    const Domain& domain = contract_.domains[input];
    if (domain.fixed.empty() || (!in_full_ && contract_.is_operand(input)))
      return entry->second = any_value(logic_, domain);
    return entry->second =
               constant(domain.fixed[contract_.position(contract_.axes(input), row_, col_, std::max(k, 0))]);
  }

  // Any value of the span, but that a reduction must agree with the one term of it that the question has.
  Word summary(NodeId id) {
    const Node& node = formula_[id];
    Word total = any_value(logic_, node.axes.k ? node.span : lane_.span(id));
    if (!node.axes.k || is_a(node, OpKind::multiply)) totals_.emplace_back(id, total);
    if (node.op->signature.orders_terms || is_a(node, OpKind::multiply)) return total;
    const Word& term = circuit_.word(node.operands[0]);
    if (is_a(node, OpKind::sum)) {
      const Range& one = formula_[node.operands[0]].span.range;
      const Word others = subtract(logic_, variable(terms_input, -1), constant(1));
      const Word rest = subtract(logic_, total, term);
      assume(inverse(less(logic_, rest, multiply_in_gates(logic_, constant(one.min), others))));
      assume(inverse(less(logic_, multiply_in_gates(logic_, constant(one.max), others), rest)));
    } else {
      assume(inverse(is_a(node, OpKind::max_of_terms) ? less(logic_, total, term) : less(logic_, term, total)));
    }
    return total;
  }

  void assume(Bit fact) { facts_ = logic_.and_gate(facts_, fact); }

  // The inputs that must be in order are.
  void add_order() {
    const int plain = in_full_ ? 0 : -1;
    const auto pair = contract_.ordered_pair();
    if (pair && (variables_.contains({pair->first, plain}) || variables_.contains({pair->second, plain}))) {
      const Word& low = variable(pair->first, plain);
      assume(inverse(less(logic_, variable(pair->second, plain), low)));
    }
    const Word* before = nullptr;
    InputId of_input = 0;
    for (const auto& [place, word] : variables_) {
      if (before != nullptr && place.first == of_input && contract_.domains[of_input].sorted)
        assume(inverse(less(logic_, word, *before)));
      before = &word;
      of_input = place.first;
    }
  }

  // Gives the lane the witness's inputs, and then its totals.
  void realise(const Assignment& witness, bool with_term) {
    lane_.start(row_, col_);
    const auto length = variables_.find({terms_input, in_full_ ? 0 : -1});
    const auto terms = static_cast<std::size_t>(length == variables_.end() ? contract_.terms().min
                                                                           : value_of(logic_, length->second, witness));
    if (in_full_) {
      lane_.lay_out(std::vector<std::size_t>(terms, 1));
    } else {
      lane_.lay_out(terms);
    }
    const std::size_t single = lane_.single_term();
    for (const auto& [place, word] : variables_) {
      const auto [input, k] = place;
      if (input == terms_input || !contract_.domains[input].fixed.empty() || std::cmp_greater_equal(k, terms)) continue;
      if (!in_full_ && k == 0 && !with_term) continue;
      lane_.fix(input, k < 0 ? 0 : in_full_ ? k : single, value_of(logic_, word, witness));
    }
    for (const auto& [id, total] : totals_) lane_.steer(id, single, Want::exactly(value_of(logic_, total, witness)));
    lane_.complete();
  }

  Lane& lane_;
  const Formula& formula_;
  const Contract& contract_;
  int row_, col_;
  bool in_full_;
  Logic logic_;
  FormulaCircuit circuit_{logic_, formula_};
  Bit facts_ = yes;
  std::map<std::pair<InputId, int>, Word> variables_;
  std::vector<std::pair<NodeId, Word>> totals_;
};

Satisfied satisfy_in_lane(Lane& lane, int row, int col, NodeId condition, int most_conflicts) {
  lane.start(row, col);
  if (!lane.formula[condition].axes.k && lane.span(condition).range == only(0)) return {.answer = Answer::impossible};
  Satisfied found;
  const auto ask = [&](Detail detail) {
    if (found.answer == Answer::unknown) found = Question(lane, row, col, detail).ask(condition, most_conflicts);
  };
  const auto halve = [&] {
    if (found.answer == Answer::unknown)
      found = bisect(lane, row, col, condition, most_conflicts * steps_for_a_conflict);
  };
  const auto is_product = [&](NodeId id) { return is_a(lane.formula[id], OpKind::multiply); };
  const bool has_products = std::ranges::any_of(lane.formula.cone({condition}), is_product);
  if (has_products) {
    ask(Detail::no_products);
    halve();
  }
  const int terms = lane.formula.contract.max_terms();
  if (terms > 1) ask(Detail::one_term);
  if (terms <= most_terms_in_full) ask(Detail::every_term);
  if (!has_products) halve();
  return found;
}

}  // namespace

Satisfied satisfy(Lane& lane, NodeId condition, int most_conflicts) {
  Answer overall = Answer::impossible;
  for (const auto& [row, col] : lanes_of(lane.formula, condition)) {
    Satisfied found = satisfy_in_lane(lane, row, col, condition, most_conflicts);
    if (found.answer == Answer::possible) return found;
    if (found.answer == Answer::unknown) overall = Answer::unknown;
  }
  return {.answer = overall};
}

bool may_be_negative(const Formula& formula, NodeId id) {
  if (formula[id].span.range.min >= 0 || formula[id].tight) return formula[id].span.range.min < 0;
  Formula extended = formula;
  const Expr value{.formula = &extended, .id = id};
  const Expr negative = value < value.number(0);
  Random random(0);
  Lane lane(extended, random);
  for (int attempt = 0; attempt < attempts_for_a_sign; ++attempt) {
    lane.start_anywhere();
    if (lane.steer(id, 0, {.range = {value.range().min, -1}}) < 0) return true;
  }
  return satisfy(lane, negative.id, conflicts_for_a_sign).answer == Answer::possible;
}

}  // namespace bitexact
