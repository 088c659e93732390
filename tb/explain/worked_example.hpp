// A wrong value in words and numbers.
#pragma once

#include "tb/check/checker.hpp"
#include "tb/design/design.hpp"
#include "tb/explain/failure.hpp"

namespace bitexact {

// "9 * 1/2 = 4.5 gave 5, expected 4."
[[nodiscard]] std::string worked_sentence(const Design& design, const Case& tile, const Mismatch& mismatch,
                                          const Results& observed);
// For Failure::first_wrong.
[[nodiscard]] WrongValue wrong_value(const Design& design, const Case& tile, const Mismatch& mismatch,
                                     const Results& observed);

// Both of those, for a contract that is not standard.
struct WorkedExample {
  std::string sentence;
  WrongValue wrong;
};
[[nodiscard]] WorkedExample worked_formula(const Design& design, const Batch& batch, const Mismatch& mismatch,
                                           const Results& observed, const Results& expected);

[[nodiscard]] std::string where_text(const Design& design, const Field& field, const Mismatch& mismatch);
[[nodiscard]] std::string with_hex(const Wide& value, const Field& field);

}  // namespace bitexact
