#include "tb/formula/circuit.hpp"

#include "tb/formula/operator.hpp"

namespace bitexact::formal {
namespace {

// One node at one k.
struct Gates {
  FormulaCircuit& circuit;
  Logic& logic;
  const Node& node;
  int k;

  const Word& operator[](std::size_t operand) const { return circuit.word(node.operands[operand], k); }
  [[nodiscard]] const Range& range(std::size_t operand) const {
    return circuit.formula[node.operands[operand]].span.range;
  }
  [[nodiscard]] int terms() const { return circuit.formula.contract.max_terms(); }
  [[nodiscard]] const Word& term(int at) const { return circuit.word(node.operands[0], at); }
};

Word lesser(Logic& logic, const Word& a, const Word& b) { return mux(logic, less(logic, b, a), b, a); }
Word greater(Logic& logic, const Word& a, const Word& b) { return mux(logic, less(logic, a, b), b, a); }

// Whether the integer below a quotient goes up by 1. `rest` is what is left over of `divisor`.
Bit rounds_up(Logic& logic, Rounding rounding, const Word& rest, const Word& divisor, Bit negative, Bit odd) {
  const Bit inexact = any(logic, rest);
  const auto nearest = [&](Bit tie_goes_up) {
    const Word twice = shifted(rest, 1);
    const Bit above = less(logic, divisor, twice), tie = equal(logic, divisor, twice);
    return logic.or_gate(above, logic.and_gate(tie, tie_goes_up));
  };
  switch (rounding) {
    case Rounding::floor: return no;
    case Rounding::ceil: return inexact;
    case Rounding::trunc: return logic.and_gate(inexact, negative);
    case Rounding::odd: return logic.and_gate(inexact, inverse(odd));
    case Rounding::half_up: return nearest(yes);
    case Rounding::half_down: return nearest(no);
    case Rounding::half_away: return nearest(inverse(negative));
    case Rounding::half_zero: return nearest(negative);
    case Rounding::half_even: return nearest(odd);
  }
  throw std::logic_error("rounds_up: invalid Rounding");
}

// A 1 for each bit that a shift by the second operand drops.
Word dropped_bits(const Gates& gates) {
  const int most = static_cast<int>(gates.range(1).max);
  return wrapped(inverse(shift_left(gates.logic, {yes}, gates[1], most + 1)), {.bits = most + 1, .is_signed = false});
}

// The lowest bit that is kept.
Word step_of(Logic& logic, const Word& dropped) {
  return bitwise_and(logic, inverse(dropped), inverse(shifted(inverse(dropped), 1)));
}

Bit goes_up(Logic& logic, Rounding rounding, const Word& number, const Word& dropped) {
  const Word step = step_of(logic, dropped), rest = bitwise_and(logic, number, dropped);
  return rounds_up(logic, rounding, rest, step, sign_of(number), any(logic, bitwise_and(logic, number, step)));
}

Word rounded(const Gates& gates) {
  const Word below = shift_right(gates.logic, gates[0], gates[1]);
  return add(gates.logic, below, {no}, goes_up(gates.logic, gates.node.rounding, gates[0], dropped_bits(gates)));
}

// Long division of the value or, if that is negative, of -1 - value, whose quotient and rest mirror the wanted ones.
Word divided(const Gates& gates) {
  Logic& logic = gates.logic;
  const Bit negative = sign_of(gates[0]);
  const Word size = bitwise_xor(logic, gates[0], {negative});
  const Word& divisor = gates[1];
  Word quotient(size.size(), no), rest{no};
  for (std::size_t bit = size.size() - 1; bit-- > 0;) {
    rest.insert(rest.begin(), size[bit]);
    const Word less_divisor = subtract(logic, rest, divisor);
    quotient[bit] = inverse(sign_of(less_divisor));
    rest = wrapped(mux(logic, quotient[bit], less_divisor, rest),
                   {.bits = bit_length(gates.range(1).max), .is_signed = false});
  }
  quotient = bitwise_xor(logic, quotient, {negative});
  rest = mux(logic, negative, add(logic, divisor, inverse(rest)), rest);
  return add(logic, quotient, {no}, rounds_up(logic, gates.node.rounding, rest, divisor, negative, quotient.front()));
}

Word in_float32_digits(const Gates& gates) {
  Logic& logic = gates.logic;
  const Word& number = gates[0];
  Word dropped = shifted(negated_if(logic, sign_of(number), number), -float32_digits);
  dropped.back() = no;
  for (std::size_t i = dropped.size() - 1; i-- > 0;) dropped[i] = logic.or_gate(dropped[i], dropped[i + 1]);
  const Word step = bitwise_and(logic, step_of(logic, dropped), {goes_up(logic, Rounding::half_even, number, dropped)});
  return add(logic, bitwise_and(logic, number, inverse(dropped)), step);
}

Word leading_zeros(const Gates& gates) {
  const int bits = gates.node.type.bits;
  Word count = constant(bits);
  for (int bit = 0; bit < bits; ++bit) count = mux(gates.logic, bit_at(gates[0], bit), constant(bits - 1 - bit), count);
  return count;
}

// A tree of choices, one level for each bit of the index.
Word entry_of(Logic& logic, std::vector<Word> entries, const Word& index) {
  for (std::size_t bit = 0; entries.size() > 1; ++bit) {
    for (std::size_t i = 0; i < entries.size(); i += 2)
      entries[i / 2] = i + 1 < entries.size() ? mux(logic, bit_at(index, bit), entries[i + 1], entries[i]) : entries[i];
    entries.resize((entries.size() + 1) / 2);
  }
  return entries.front();
}

Word looked_up(const Gates& gates) {
  std::vector<Word> entries;
  for (const Wide& entry : *gates.node.table) entries.push_back(constant(entry));
  return entry_of(gates.logic, std::move(entries), gates[0]);
}

Word indexed(const Gates& gates) {
  std::vector<Word> entries;
  for (int at = 0; at <= gates.range(1).max; ++at) entries.push_back(gates.term(at));
  return entry_of(gates.logic, std::move(entries), gates[1]);
}

Word reduced(const Gates& gates, Word (*combine)(Logic&, const Word&, const Word&)) {
  Word result = gates.term(0);
  for (int at = 1; at < gates.terms(); ++at)
    result = mux(gates.logic, gates.circuit.has_term(at), combine(gates.logic, result, gates.term(at)), result);
  return result;
}

Word accumulated(const Gates& gates) {
  Logic& logic = gates.logic;
  const Range type = gates.node.type.range();
  Word sum = gates[1];
  for (int at = 0; at < gates.terms(); ++at) {
    sum = add(logic, sum, bitwise_and(logic, gates.term(at), {gates.circuit.has_term(at)}));
    if ((at + 1) % gates.node.number == 0 || at + 1 == gates.terms())
      sum = wrapped(lesser(logic, greater(logic, sum, constant(type.min)), constant(type.max)), gates.node.type);
  }
  return sum;
}

Word product(const Gates& gates) {
  if (gates.circuit.keeps_products && !gates.circuit.summary)
    return multiply(gates.logic, gates[0], gates[1], gates.node.span.range);
  const bool first_is_constant = std::ranges::all_of(gates[0], is_constant);
  return multiply_in_gates(gates.logic, gates[first_is_constant ? 1 : 0], gates[first_is_constant ? 0 : 1]);
}

Word plus(Logic& logic, const Word& a, const Word& b) { return add(logic, a, b); }
Word flag(Bit bit) { return {bit, no}; }

Word circuit_of(const Gates& gates) {
  Logic& logic = gates.logic;
  const Node& node = gates.node;
  switch (node.op->signature.kind) {
    case OpKind::constant: return constant(node.number);
    case OpKind::input:
    case OpKind::past: return gates.circuit.input(node, gates.k);
    case OpKind::line: return gates[0];
    case OpKind::add: return add(logic, gates[0], gates[1]);
    case OpKind::subtract: return subtract(logic, gates[0], gates[1]);
    case OpKind::multiply: return product(gates);
    case OpKind::shift_left: return shift_left(logic, gates[0], gates[1], node.span.range.signed_bits());
    case OpKind::abs: return negated_if(logic, sign_of(gates[0]), gates[0]);
    case OpKind::leading_zeros: return leading_zeros(gates);
    case OpKind::round: return rounded(gates);
    case OpKind::divide: return divided(gates);
    case OpKind::low_bits: return bitwise_and(logic, gates[0], dropped_bits(gates));
    case OpKind::float32: return in_float32_digits(gates);
    case OpKind::min: return lesser(logic, gates[0], gates[1]);
    case OpKind::max: return greater(logic, gates[0], gates[1]);
    case OpKind::clamp: return lesser(logic, greater(logic, gates[0], gates[1]), gates[2]);
    case OpKind::wrap: return wrapped(gates[0], node.type);
    case OpKind::less: return flag(less(logic, gates[0], gates[1]));
    case OpKind::equal: return flag(equal(logic, gates[0], gates[1]));
    case OpKind::select: return mux(logic, any(logic, gates[0]), gates[1], gates[2]);
    case OpKind::lookup: return looked_up(gates);
    case OpKind::sum: return reduced(gates, plus);
    case OpKind::accumulate: return accumulated(gates);
    case OpKind::min_of_terms: return reduced(gates, lesser);
    case OpKind::max_of_terms: return reduced(gates, greater);
    case OpKind::index: return indexed(gates);
  }
  throw std::logic_error("circuit_of: invalid OpKind");
}

}  // namespace

Word any_value(Logic& logic, const Span& span) {
  if (span.constant()) return constant(span.value());
  const Wide count = span.count();
  const Word index = new_unsigned(logic, bit_length(count - 1));
  const Word steps = bitwise_and(logic, index, {less(logic, index, constant(count))});
  const Word value = add(logic, constant(span.range.min), multiply_in_gates(logic, steps, constant(span.step)));
  return wrapped(value, Format::narrowest_for(span.range));
}

Word any_value(Logic& logic, const Domain& domain) {
  if (domain.choices.empty()) return any_value(logic, Span::over(domain.range));
  const Word index = new_unsigned(logic, bit_length(Wide{domain.choices.size() - 1}));
  Word value = constant(domain.range.min);
  for (std::size_t i = 1; i < domain.choices.size(); ++i)
    value = mux(logic, equal(logic, index, constant(i)), constant(domain.choices[i]), value);
  return wrapped(value, Format::narrowest_for(domain.range));
}

const Word& FormulaCircuit::word(NodeId id, int k) {
  const Node& node = formula[id];
  if (!node.axes.k) k = 0;
  if (const auto found = words_.find({id, k}); found != words_.end()) return found->second;
  const auto is_variable = [&](NodeId operand) { return !formula[operand].span.constant(); };
  const bool is_product = is_a(node, OpKind::multiply) && std::ranges::all_of(node.operands, is_variable);
  const bool is_summed_up = summary && (node.op->signature.reduces || (is_product && keeps_products));
  // Operands first and in order, so that the logic does not depend on the order in which a compiler takes arguments.
  for (const NodeId operand : node.operands) {
    if (!node.op->signature.reduces && !is_summed_up && !node.span.constant()) word(operand, k);
  }
  const Word made = node.span.constant() ? constant(node.span.value())
                    : is_summed_up       ? summary(id)
                                         : circuit_of({.circuit = *this, .logic = logic, .node = node, .k = k});
  return words_[{id, k}] = wrapped(made, Format::narrowest_for(node.span.range));
}

void FormulaCircuit::replace(NodeId line, const Word& by) {
  words_.erase(words_.lower_bound({line, 0}), words_.end());
  replaced_[line] = by;
  for (const auto& [id, word] : replaced_) words_[{id, 0}] = word;
}

Bit FormulaCircuit::has_term(int k) {
  if (k < formula.contract.terms().min) return yes;
  return less(logic, constant(k), input({.input = terms_input}, 0));
}

}  // namespace bitexact::formal
