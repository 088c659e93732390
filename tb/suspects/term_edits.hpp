// Edits to the terms of a flat design that keep to Verilog's rules of width and sign.
#pragma once

#include <functional>

#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// Calls edit(term) for each term of the design, operands first.
void edit_terms(FlatDesign& design, const std::function<void(Term&)>& edit);
// The operands whose width and sign are those of the expression around the term, as the standard has it.
[[nodiscard]] bool shares_context(const Term& term, std::size_t operand);
[[nodiscard]] bool depends_on_sign(const Term& term);
// Computes the term in that many bits.
void resize(Term& term, int bits);
// Gives concatenations the width of their parts again.
void refit(Term& term);
// Puts `op` with those further operands around the term.
void wrap(Term& term, Op op, int bits, std::vector<Term> more = {});

}  // namespace bitexact
