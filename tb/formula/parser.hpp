// Reads the text of a formula.
#pragma once

#include <functional>
#include <stdexcept>

#include "tb/formula/formula.hpp"

namespace bitexact {

// What is wrong with some characters of the text.
struct FormulaError : std::runtime_error {
  FormulaError(std::size_t first, std::size_t count, const std::string& cause, std::string how)
      : std::runtime_error(cause), offset(first), length(count), mend(std::move(how)) {}

  std::size_t offset, length;
  std::string mend;
};

// The value of $NAME, if there is such a parameter.
using Parameters = std::function<std::optional<Wide>(const std::string& name)>;

[[nodiscard]] Formula parse_formula(std::string_view text, const Contract& inputs, const Parameters& parameters = {});
// An expression of numbers alone.
[[nodiscard]] Wide parse_number(std::string_view text);

[[nodiscard]] bool is_name(std::string_view text);
// Why an input or a line cannot have this name, if it cannot.
[[nodiscard]] std::string objection_to_name(std::string_view name);

}  // namespace bitexact
