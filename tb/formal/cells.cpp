#include "tb/formal/cells.hpp"

#include <span>

namespace bitexact::formal {
namespace {

Word number_of(const Operand& operand) {
  Word word = operand.bits;
  if (!operand.is_signed || word.empty()) word.push_back(no);
  return word;
}

Word unsigned_of(Word bits) { return number_of({.bits = std::move(bits)}); }

// To the right; a negative amount goes to the left.
Word shift_either_way(Logic& logic, const Word& word, const Word& amount, std::size_t width) {
  const Word right = shift_right(logic, word, amount);
  if (sign_of(amount) == no) return right;
  return mux(logic, sign_of(amount), shift_left(logic, word, negated_if(logic, yes, amount), width), right);
}

std::optional<Bit> flag_cell(Logic& logic, std::string_view type, const Operand& left, const Operand& right) {
  const Word a = number_of(left), b = number_of(right);
  if (type == "$reduce_or" || type == "$reduce_bool") return any(logic, a);
  if (type == "$reduce_and") return inverse(any(logic, inverse(left.bits)));
  if (type == "$reduce_xor" || type == "$reduce_xnor") {
    Bit parity = constant_bit(type == "$reduce_xnor");
    for (const Bit bit : left.bits) parity = logic.xor_gate(parity, bit);
    return parity;
  }
  if (type == "$logic_not") return inverse(any(logic, a));
  if (type == "$logic_and" || type == "$logic_or") {
    const Bit first = any(logic, a), second = any(logic, b);
    return type == "$logic_and" ? logic.and_gate(first, second) : logic.or_gate(first, second);
  }
  if (type == "$eq" || type == "$eqx") return equal(logic, a, b);
  if (type == "$ne" || type == "$nex") return inverse(equal(logic, a, b));
  if (type == "$lt") return less(logic, a, b);
  if (type == "$gt") return less(logic, b, a);
  if (type == "$le") return inverse(less(logic, b, a));
  if (type == "$ge") return inverse(less(logic, a, b));
  return std::nullopt;
}

std::optional<Word> shift_cell(Logic& logic, std::string_view type, const Operand& left, const Operand& right,
                               std::size_t width) {
  const Word a = number_of(left);
  const Word extended = unsigned_of(resized(a, std::max(width, left.bits.size())));
  if (type == "$shl" || type == "$sshl") return shift_left(logic, a, right.bits, width);
  if (type == "$sshr") return shift_right(logic, a, right.bits);
  if (type == "$shr") return shift_right(logic, extended, right.bits);
  if (type == "$shift") return shift_either_way(logic, extended, number_of(right), width);
  if (type != "$shiftx") return std::nullopt;
  const Word moved = shift_either_way(logic, unsigned_of(left.bits), number_of(right), width);
  const Word inside = shift_either_way(logic, unsigned_of(Word(left.bits.size(), yes)), number_of(right), width);
  Word result;
  for (std::size_t i = 0; i < width; ++i)
    result.push_back(logic.mux(bit_at(inside, i), bit_at(moved, i), logic.new_variable()));
  return result;
}

// Any value of that many bits where `undefined` holds.
Word or_anything(Logic& logic, const Word& word, Bit undefined, std::size_t width) {
  if (undefined == no) return word;
  return mux(logic, undefined, new_unsigned(logic, static_cast<int>(width)), word);
}

// Long division of the magnitudes. The quotient is rounded toward zero, and the remainder has the sign of `a`.
Word divide(Logic& logic, const Word& a, const Word& b, bool wants_remainder, std::size_t width) {
  const Word dividend = unsigned_of(resized(negated_if(logic, sign_of(a), a), a.size()));
  const Word divisor = unsigned_of(resized(negated_if(logic, sign_of(b), b), b.size()));
  Word quotient(dividend.size(), no), remainder{no};
  for (std::size_t i = a.size(); i-- > 0;) {
    remainder.insert(remainder.begin(), dividend[i]);
    quotient[i] = inverse(less(logic, remainder, divisor));
    const Word rest = mux(logic, quotient[i], subtract(logic, remainder, divisor), remainder);
    remainder = unsigned_of(resized(rest, std::min(remainder.size() - 1, b.size())));
  }
  const Word result = wants_remainder ? negated_if(logic, sign_of(a), remainder)
                                      : negated_if(logic, logic.xor_gate(sign_of(a), sign_of(b)), quotient);
  return or_anything(logic, result, inverse(any(logic, b)), width);
}

// By squaring. The squares of a constant are constants, so a power of two becomes a shifter. With a negative exponent,
// only the powers of 1 and -1 are not 0, and those of 0 are x.
Word power(Logic& logic, const Word& base, const Word& exponent, std::size_t width) {
  Word result = constant(1), square = resized(base, width);
  for (std::size_t i = 0; i + 1 < exponent.size(); ++i) {
    if (exponent[i] != no) {
      const bool in_gates = std::ranges::all_of(square, is_constant) || std::ranges::all_of(result, is_constant);
      const Word product = in_gates ? multiply_in_gates(logic, result, square) : multiply(logic, result, square);
      result = resized(mux(logic, exponent[i], product, result), width);
    }
    if (std::ranges::all_of(std::span(exponent).subspan(i + 1), [](Bit bit) { return bit == no; })) break;
    square = resized(multiply(logic, square, square), width);
  }
  const Bit is_unit = logic.or_gate(equal(logic, base, constant(1)), equal(logic, base, constant(-1)));
  const Word reciprocal = mux(logic, is_unit, mux(logic, exponent.front(), base, constant(1)), constant(0));
  return or_anything(logic, mux(logic, sign_of(exponent), reciprocal, result),
                     logic.and_gate(sign_of(exponent), inverse(any(logic, base))), width);
}

std::optional<Word> number_cell(Logic& logic, std::string_view type, const Operand& left, const Operand& right,
                                std::size_t width) {
  if (const auto flag = flag_cell(logic, type, left, right)) return Word{*flag, no};
  if (type == "$div" || type == "$mod") return divide(logic, number_of(left), number_of(right), type == "$mod", width);
  if (type == "$pow") return power(logic, number_of(left), number_of(right), width);
  const Word a = resized(number_of(left), width), b = resized(number_of(right), width);
  if (type == "$neg") return negated_if(logic, yes, a);
  if (type == "$add") return add(logic, a, b);
  if (type == "$sub") return subtract(logic, a, b);
  if (type == "$mul") return multiply(logic, a, b);
  return shift_cell(logic, type, left, right, width);
}

}  // namespace

std::optional<Bit> bitwise_cell(Logic& logic, std::string_view type, const std::function<Bit(const char*)>& operand) {
  const auto is = [&](std::string_view word, std::string_view gate) { return type == word || type == gate; };
  if (is("$pos", "$buf") || type == "$_BUF_") return operand("A");
  if (is("$not", "$_NOT_")) return inverse(operand("A"));
  if (is("$mux", "$_MUX_") || type == "$bwmux") {
    const Bit select = operand("S");
    const Bit then = select == no ? no : operand("B");
    return logic.mux(select, then, select == yes ? no : operand("A"));
  }
  const bool is_and = is("$and", "$_AND_"), is_or = is("$or", "$_OR_"), is_xnor = is("$xnor", "$_XNOR_");
  if (!is_and && !is_or && !is_xnor && !is("$xor", "$_XOR_")) return std::nullopt;
  const Bit a = operand("A"), b = operand("B");
  if (is_and) return logic.and_gate(a, b);
  if (is_or) return logic.or_gate(a, b);
  return logic.xor_gate(a, is_xnor ? inverse(b) : b);
}

std::optional<Word> word_cell(Logic& logic, std::string_view type, const Operand& a, const Operand& b,
                              std::size_t width) {
  const std::optional<Word> number = number_cell(logic, type, a, b, width);
  return number ? std::optional(resized(*number, width)) : std::nullopt;
}

}  // namespace bitexact::formal
