// One case as plain data, and the definition of its results.
#pragma once

#include <cstdint>
#include <vector>

#include "golden/contract.hpp"

namespace bitexact {

struct Case {
  Case() = default;
  // The shortest case, with every value as near to 0 as the contract allows (the clamps: as wide as it allows).
  explicit Case(const Contract& contract);

  std::vector<std::int64_t> x;  // x[k * rows + row]
  std::vector<std::int64_t> w;  // w[k * cols + col]
  // Contract::values_per_case() values of every other key, constants too. acc is [row * cols + col].
  PerInput<std::vector<Wide>> values;
  std::vector<std::vector<std::int64_t>> named_operands;  // Of a written formula, from first_named_input on.

  [[nodiscard]] std::vector<std::int64_t>& operands(InputId input) {
    return input >= first_named_input ? named_operands[input - first_named_input] : input == 0 ? x : w;
  }
  [[nodiscard]] const std::vector<std::int64_t>& operands(InputId input) const {
    return input >= first_named_input ? named_operands[input - first_named_input] : input == 0 ? x : w;
  }
  // Any input's values, by Contract::position().
  [[nodiscard]] std::size_t count(const Contract& contract, InputId input) const;
  [[nodiscard]] Wide get(const Contract& contract, InputId input, std::size_t position) const;
  void set(const Contract& contract, InputId input, std::size_t position, const Wide& value);

  [[nodiscard]] int terms() const { return static_cast<int>(values[Key::terms][0]); }
  // Keeps the first terms. New ones are zero products where the contract has any.
  void set_terms(const Contract& contract, int terms);

  // The value of a column key in one column.
  [[nodiscard]] const Wide& at(Key key, int col = 0) const { return values[key][values[key].size() > 1 ? col : 0]; }
  [[nodiscard]] Wide& at(Key key, int col = 0) { return values[key][values[key].size() > 1 ? col : 0]; }
  void fill(Key key, const Wide& value) { std::ranges::fill(values[key], value); }

  friend bool operator==(const Case&, const Case&) = default;
};

// What an accumulator with the range [min, max] holds after it has added product(k) to the bias for every term.
template <class T, class Product>
[[nodiscard]] T accumulate(T bias, int terms, int terms_per_beat, AccOverflow rule, const T& min, const T& max,
                           Product product) {
  T sum = std::move(bias);
  for (int k = 0; k < terms; ++k) {
    sum += product(k);
    if (rule == AccOverflow::saturate && ((k + 1) % terms_per_beat == 0 || k + 1 == terms)) {
      sum = apply_overflow(sum, min, max, Overflow::saturate);
    }
  }
  return rule == AccOverflow::wrap ? apply_overflow(sum, min, max, Overflow::wrap) : sum;
}

// Gathers a conversion from value(key), which gives the value of one setting.
template <class T, class Value>
[[nodiscard, gnu::always_inline]] inline Conversion<T> gather_conversion(const T& out_min, const T& out_max,
                                                                         Value value) {
  return {.multiplier = value(Key::multiplier),
          .shift = static_cast<int>(value(Key::shift)),
          .recipe = static_cast<Recipe>(static_cast<int>(value(Key::recipe))),
          .rounding = static_cast<Rounding>(static_cast<int>(value(Key::rounding))),
          .zero_point = value(Key::zero_point),
          .relu = value(Key::relu) != 0,
          .out_min = out_min,
          .out_max = out_max,
          .clamp_min = value(Key::clamp_min),
          .clamp_max = value(Key::clamp_max),
          .overflow = static_cast<Overflow>(static_cast<int>(value(Key::overflow)))};
}

// Term k of one lane's sum: (x - x_zero) * (w - w_zero).
[[nodiscard]] Wide product(const Contract& contract, const Case& tile, int row, int col, int k);
// The raw sum that the contract expects in one lane. In a conversion block, that lane's input.
[[nodiscard]] Wide raw_sum(const Contract& contract, const Case& tile, int row, int col);
// How one column is converted. The contract must have `out`.
[[nodiscard]] Conversion<> conversion_of(const Contract& contract, const Case& tile, int col);
// The first input whose values the contract does not allow, if there is one.
[[nodiscard]] std::optional<InputId> misfit_input(const Contract& contract, const Case& tile);
// The same, of a contract with keys.
[[nodiscard]] std::optional<Key> first_misfit(const Contract& contract, const Case& tile);

}  // namespace bitexact
