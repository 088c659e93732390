#include "tb/formal/cells.hpp"

#include "tb/tests/catch.hpp"

namespace bitexact::formal {
namespace {

constexpr int operand_bits = 4, result_bits = 6;

// By IEEE 1800, 11.4.2 and table 11-4. Nothing stands for x.
std::optional<int> by_the_standard(std::string_view type, int a, int b) {
  if (type != "$pow") return b == 0 ? std::nullopt : std::optional(type == "$div" ? a / b : a % b);
  if (b < 0 && a == 0) return std::nullopt;
  if (b < 0 && a != 1 && a != -1) return 0;
  int result = 1;
  for (int i = 0; i < std::abs(b); ++i) result = result * a % (1 << result_bits);
  return result;
}

TEST_CASE("division, remainder and power are the standard's, and free where it says x") {
  const std::string type = GENERATE("$div", "$mod", "$pow");
  const bool is_signed = GENERATE(false, true);
  const int lowest = is_signed ? -(1 << (operand_bits - 1)) : 0;
  for (int a = lowest; a < lowest + (1 << operand_bits); ++a) {
    for (int b = lowest; b < lowest + (1 << operand_bits); ++b) {
      CAPTURE(type, a, b);
      Logic logic;
      const Operand left{.bits = resized(constant(a), operand_bits), .is_signed = is_signed};
      const Operand right{.bits = resized(constant(b), operand_bits), .is_signed = is_signed};
      const Word result = word_cell(logic, type, left, right, result_bits).value_or(Word());
      if (const std::optional<int> expected = by_the_standard(type, a, b)) {
        CHECK(result == resized(constant(*expected), result_bits));
      } else {
        CHECK(logic.support(result).size() == result_bits);
      }
    }
  }
}

}  // namespace
}  // namespace bitexact::formal
