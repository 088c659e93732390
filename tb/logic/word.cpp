#include "tb/logic/word.hpp"

namespace bitexact::formal {
namespace {

Word trimmed(Word word) {
  while (word.size() > 1 && word.back() == word[word.size() - 2]) word.pop_back();
  return word;
}

template <class Gate>
Word bit_by_bit(const Word& a, const Word& b, std::size_t spare_bits, Gate gate) {
  Word result;
  for (std::size_t i = 0; i < std::max(a.size(), b.size()) + spare_bits; ++i)
    result.push_back(gate(bit_at(a, i), bit_at(b, i)));
  return trimmed(result);
}

// 2^stage, but no more than it takes to shift everything out of the word.
int stride(std::size_t stage, const Word& word) {
  return static_cast<int>(std::min(std::size_t{1} << std::min<std::size_t>(stage, 30), word.size()));
}

}  // namespace

Word constant(const Wide& value) {
  Word word;
  for (int i = 0; i < signed_bits(value); ++i) word.push_back(constant_bit(((value >> i) & 1) != 0));
  return word;
}

Word resized(Word word, std::size_t bits) {
  word.resize(bits, sign_of(word));
  return word;
}

Word wrapped(const Word& word, const Format& type) {
  Word low = resized(word, type.bits);
  if (!type.is_signed) low.push_back(no);
  return trimmed(low);
}

Range range_of(const Word& word) {
  const Word bits = trimmed(word);
  Range range{sign_of(bits) == no ? 0 : -1, sign_of(bits) == yes ? -1 : 0};
  for (std::size_t i = bits.size() - 1; i-- > 0;)
    range = {(range.min << 1) + (bits[i] == yes ? 1 : 0), (range.max << 1) + (bits[i] == no ? 0 : 1)};
  return range;
}

Word inverse(Word word) {
  for (Bit& bit : word) bit = inverse(bit);
  return word;
}

Word shifted(Word word, int places) {
  if (places >= 0) {
    word.insert(word.begin(), places, no);
  } else {
    word.erase(word.begin(), word.begin() + std::min<std::ptrdiff_t>(-places, std::ssize(word) - 1));
  }
  return word;
}

Word new_unsigned(Logic& logic, int bits) {
  Word word;
  for (int i = 0; i < bits; ++i) word.push_back(logic.new_variable());
  word.push_back(no);
  return word;
}

Word mux(Logic& logic, Bit select, const Word& then, const Word& otherwise) {
  return bit_by_bit(then, otherwise, 0, [&](Bit a, Bit b) { return logic.mux(select, a, b); });
}

Word bitwise_and(Logic& logic, const Word& a, const Word& b) {
  return bit_by_bit(a, b, 0, [&](Bit x, Bit y) { return logic.and_gate(x, y); });
}

Word bitwise_xor(Logic& logic, const Word& a, const Word& b) {
  return bit_by_bit(a, b, 0, [&](Bit x, Bit y) { return logic.xor_gate(x, y); });
}

Word add(Logic& logic, const Word& a, const Word& b, Bit carry) {
  return bit_by_bit(a, b, 1, [&](Bit x, Bit y) {
    const Bit half = logic.xor_gate(x, y), sum = logic.xor_gate(half, carry);
    carry = logic.mux(half, carry, std::min(x, y));
    return sum;
  });
}

Word subtract(Logic& logic, const Word& a, const Word& b) { return add(logic, a, inverse(b), yes); }

Word negated_if(Logic& logic, Bit condition, const Word& word) {
  return add(logic, bitwise_xor(logic, word, {condition}), {no}, condition);
}

// Low bits that are always 0 come off first, so that a product is the same node however its factors were scaled.
Word multiply(Logic& logic, Word a, Word b, std::optional<Range> range) {
  int zeros = 0;
  for (Word* operand : {&a, &b}) {
    *operand = trimmed(*operand);
    for (; operand->size() > 1 && operand->front() == no; ++zeros) *operand = shifted(*operand, -1);
  }
  const auto varies = [](const Word& word) { return !std::ranges::all_of(word, is_constant); };
  const auto tiny = [](const Word& word) { return word.size() == 1 || (word.size() == 2 && sign_of(word) == no); };
  if (tiny(a)) std::swap(a, b);
  if (tiny(b) || (!varies(a) && !varies(b))) return shifted(multiply_in_gates(logic, a, b), zeros);
  if (range) range = {range->min >> zeros, range->max >> zeros};
  return shifted(logic.product(a, b, range), zeros);
}

Word multiply_in_gates(Logic& logic, const Word& a, const Word& b) {
  Word sum{no};
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (b[i] == no) continue;
    const Word row = shifted(bitwise_and(logic, a, {b[i]}), static_cast<int>(i));
    if (i + 1 == b.size()) return subtract(logic, sum, row);  // The sign bit's weight is negative.
    sum = sum == Word{no} ? row : add(logic, sum, row);
  }
  return sum;
}

Word shift_right(Logic& logic, Word word, const Word& places) {
  for (std::size_t i = 0; i < places.size(); ++i) word = mux(logic, places[i], shifted(word, -stride(i, word)), word);
  return word;
}

Word shift_left(Logic& logic, Word word, const Word& places, std::size_t bits) {
  word = resized(word, bits);
  for (std::size_t i = 0; i < places.size(); ++i)
    word = resized(mux(logic, places[i], resized(shifted(word, stride(i, word)), bits), word), bits);
  return word;
}

Bit any(Logic& logic, const Word& word) {
  Bit found = no;
  for (const Bit bit : word) found = logic.or_gate(found, bit);
  return found;
}

Bit equal(Logic& logic, const Word& a, const Word& b) { return inverse(any(logic, bitwise_xor(logic, a, b))); }

Bit less(Logic& logic, const Word& a, const Word& b) {
  const std::size_t bits = std::max(a.size(), b.size());
  Bit below = no;
  for (std::size_t i = 0; i < bits; ++i)
    below = logic.mux(logic.xor_gate(bit_at(a, i), bit_at(b, i)), bit_at(i + 1 < bits ? b : a, i), below);
  return below;
}

}  // namespace bitexact::formal
