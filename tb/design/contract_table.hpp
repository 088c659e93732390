// The [contract] table of a design file.
#pragma once

#include "tb/design/number_reader.hpp"

namespace bitexact {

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
