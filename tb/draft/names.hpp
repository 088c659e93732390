// The words that ports' names are made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bitexact {

using NameWords = std::vector<std::string>;

// Lists of words are written with spaces between.
inline constexpr std::string_view x_words =
    "x a act acts activation activations sample samples ifmap ifm feature pixel lhs opa ina in0 multiplicand dataa";
inline constexpr std::string_view w_words =
    "w b wt wgt wgts weight weights coef coefs coeff coeffs coefficient kernel filter tap taps rhs opb inb datab";
inline constexpr std::string_view valid_words = "valid tvalid vld val dv";
inline constexpr std::string_view ready_words = "ready tready rdy ack yumi";
inline constexpr std::string_view address_words = "addr address adr waddr raddr haddr paddr idx index";

// In small letters, and without those that only tell the direction or the tool.
[[nodiscard]] NameWords words_in(std::string_view name);
// With or without a number at its end.
[[nodiscard]] bool among(const std::string& word, std::string_view list);
[[nodiscard]] bool has_word(const NameWords& words, std::string_view list);
// Removes the words that are in the list. False if there were none.
bool take_word(NameWords& words, std::string_view list);

}  // namespace bitexact
