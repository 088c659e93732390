// The numbers, types, ranges and codes of a design file, which may use the parameters of the RTL.
#pragma once

#include <map>
#include <optional>

#include "golden/contract.hpp"
#include "tb/design/netlist.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// From the value of a choice to what its port carries.
using Codes = std::map<int, Wide>;

// Reads numbers, in which "$NAME" is a parameter of `top`. They may be expressions, such as "$IN - $OUT + 1".
class NumberReader {
 public:
  explicit NumberReader(const Module& top, fs::path files = {}) : folder(std::move(files)), top_(top) {}

  const fs::path folder;  // Where files of values are.

  [[nodiscard]] std::optional<Wide> parameter(const std::string& name) const;

  // The text with each $NAME replaced by its value.
  [[nodiscard]] std::string expanded(const Value& text) const;
  [[nodiscard]] Wide number(const Value& value) const;
  [[nodiscard]] int number(const Value& value, int min, int max) const;
  [[nodiscard]] Format type(const Value& value, int most_bits) const;
  // A constant, a range or a type.
  [[nodiscard]] Domain domain(const Value& value, int most_bits) const;
  // A table from the words of a choice to their codes.
  [[nodiscard]] Codes codes(Key choice, const Value& table) const;

 private:
  const Module& top_;
};

// The value of the choice that `word` names. An error points at `at`.
[[nodiscard]] int choice_of(Key choice, const std::string& word, const Place& at);

}  // namespace bitexact
