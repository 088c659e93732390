// Integer arithmetic on words of logic. Results grow as they need to, so nothing overflows.
#pragma once

#include "tb/logic/logic.hpp"

namespace bitexact::formal {

[[nodiscard]] inline Bit bit_at(const Word& word, std::size_t index) { return word[std::min(index, word.size() - 1)]; }
[[nodiscard]] inline Bit sign_of(const Word& word) { return word.back(); }

[[nodiscard]] Word constant(const Wide& value);
// Exactly that many bits, which then stand for a signed number.
[[nodiscard]] Word resized(Word word, std::size_t bits);
// The number that the low bits stand for in a type.
[[nodiscard]] Word wrapped(const Word& word, const Format& type);
// What the word can be, going by its constant bits.
[[nodiscard]] Range range_of(const Word& word);
[[nodiscard]] Word inverse(Word word);
// word * 2^places, rounded down.
[[nodiscard]] Word shifted(Word word, int places);
[[nodiscard]] Word new_unsigned(Logic& logic, int bits);

[[nodiscard]] Word mux(Logic& logic, Bit select, const Word& then, const Word& otherwise);
[[nodiscard]] Word bitwise_and(Logic& logic, const Word& a, const Word& b);
[[nodiscard]] Word bitwise_xor(Logic& logic, const Word& a, const Word& b);
[[nodiscard]] Word add(Logic& logic, const Word& a, const Word& b, Bit carry = no);
[[nodiscard]] Word subtract(Logic& logic, const Word& a, const Word& b);
[[nodiscard]] Word negated_if(Logic& logic, Bit condition, const Word& word);
// As one node, unless it is trivial. `range` must hold under every assignment.
[[nodiscard]] Word multiply(Logic& logic, Word a, Word b, std::optional<Range> range = {});
[[nodiscard]] Word multiply_in_gates(Logic& logic, const Word& a, const Word& b);
// The bits of `places` are read as unsigned. Shifting left keeps the low `bits` bits.
[[nodiscard]] Word shift_right(Logic& logic, Word word, const Word& places);
[[nodiscard]] Word shift_left(Logic& logic, Word word, const Word& places, std::size_t bits);

[[nodiscard]] Bit any(Logic& logic, const Word& word);
[[nodiscard]] Bit equal(Logic& logic, const Word& a, const Word& b);
[[nodiscard]] Bit less(Logic& logic, const Word& a, const Word& b);

}  // namespace bitexact::formal
