#include "tb/suspects/term_edits.hpp"

namespace bitexact {

void edit_terms(FlatDesign& design, const std::function<void(Term&)>& edit) {
  for (Process& process : design.processes) for_each_term(process.body, edit);
}

bool shares_context(const Term& term, std::size_t operand) {
  if (term.is(Op::shift_left, Op::shift_right, Op::power)) return operand == 0;
  if (term.is(Op::choose)) return operand > 0;
  return term.compares() || (term.op >= Op::invert && term.op <= Op::bit_xor);
}

bool depends_on_sign(const Term& term) {
  return term.is(Op::extend, Op::shift_right, Op::divide, Op::modulo) || (term.compares() && term.op > Op::unequal);
}

void wrap(Term& term, Op op, int bits, std::vector<Term> more) {
  Term outer{.op = op, .bits = bits, .has_signed_type = term.has_signed_type, .operands = std::move(more)};
  outer.operands.insert(outer.operands.begin(), std::move(term));
  term = std::move(outer);
}

void resize(Term& term, int bits) {
  const auto shared = [&](std::size_t operand) { return !term.compares() && shares_context(term, operand); };
  if (term.is(Op::replicate)) {
    term.stride = std::max(bits / term.operands[0].bits, 1);
  } else if (term.is(Op::extend) || (term.is(Op::select) && !term.is_element)) {
    // A cut to the low bits of an expression may be all that the narrower width has left of it.
    Term& inner = term.operands[0];
    if (term.is(Op::select) && !inner.base().is(Op::variable) && inner.bits < bits) resize(inner, bits);
    term.bits = bits;
  } else if (shared(0) || shared(1)) {
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (shared(i)) resize(term.operands[i], bits);
    }
    term.bits = bits;
  } else {
    const bool is_signed = term.has_signed_type;
    wrap(term, Op::extend, bits);
    term.is_signed = is_signed;
  }
}

void refit(Term& term) {
  if (!term.is(Op::concat, Op::replicate)) return;
  term.bits = 0;
  for (const Term& part : term.operands) term.bits += part.bits * term.stride;
}

}  // namespace bitexact
