// The [contract] table of a design file.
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

// What the contract leaves to the channels (per_column, held, terms_per_beat) is still to be filled in.
[[nodiscard]] Contract read_contract(const Value& table, const NumberReader& numbers);

// One key as a [contract] table would give it, without codes: "int8", 4, [0, 7], "half_up" or ["floor", "odd"].
[[nodiscard]] Value contract_value(const Contract& contract, InputId input);
[[nodiscard]] inline Value contract_value(const Contract& contract, Key key) {
  return contract_value(contract, input_of(key));
}
[[nodiscard]] Value type_value(const Format& type);

// The most terms that a contract of this shape may ask for.
[[nodiscard]] int longest_sum(const Contract& contract);

}  // namespace bitexact
