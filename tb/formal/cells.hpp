// What Yosys's word-level cells compute.
#pragma once

#include <string>

#include "tb/logic/word.hpp"

namespace bitexact::formal {

// One bit of $and, $mux and the other cells that work bit by bit. Nothing if the type is not one of those.
// `operand` gives that bit of port A, B or S.
[[nodiscard]] std::optional<Bit> bitwise_cell(Logic& logic, std::string_view type,
                                              const std::function<Bit(const char* port)>& operand);

// The bits of a port, and whether they stand for a signed number.
struct Operand {
  Word bits;
  bool is_signed = false;
};

// The `width` bits of any other combinational cell. An undefined bit is a new variable. Nothing for an unknown type.
[[nodiscard]] std::optional<Word> word_cell(Logic& logic, std::string_view type, const Operand& a, const Operand& b,
                                            std::size_t width);

}  // namespace bitexact::formal
