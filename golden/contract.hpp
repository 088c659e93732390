// The contract: what arithmetic a design promises, and over which values.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "golden/conversion.hpp"
#include "golden/format.hpp"

namespace bitexact {

enum class AccOverflow { never, wrap, saturate };
inline constexpr std::array<std::string_view, 3> acc_overflow_names{"never", "wrap", "saturate"};

// Everything that a case gives a value to.
enum class Key {
  // Operands.
  x,
  w,
  acc,
  bias,
  // Settings that are numbers.
  terms,
  x_zero,
  w_zero,
  multiplier,
  shift,
  zero_point,
  clamp_min,
  clamp_max,
  // Settings that are choices. The value is the enumerator's number; for relu, 0 or 1.
  relu,
  recipe,
  rounding,
  overflow,
  acc_overflow
};

inline constexpr std::array all_keys{Key::x,         Key::w,           Key::acc,        Key::bias,   Key::terms,
                                     Key::x_zero,    Key::w_zero,      Key::multiplier, Key::shift,  Key::zero_point,
                                     Key::clamp_min, Key::clamp_max,   Key::relu,       Key::recipe, Key::rounding,
                                     Key::overflow,  Key::acc_overflow};
inline constexpr auto setting_keys = std::span(all_keys).subspan<static_cast<int>(Key::terms)>();
inline constexpr auto choice_keys = std::span(all_keys).subspan<static_cast<int>(Key::relu)>();
// The keys with one value a case or one a column: all but x, w and acc.
inline constexpr auto column_keys = std::span(all_keys).subspan<static_cast<int>(Key::bias)>();

[[nodiscard]] constexpr bool is_choice(Key key) { return key >= Key::relu; }
[[nodiscard]] constexpr bool is_setting(Key key) { return key >= Key::terms; }
[[nodiscard]] std::string_view name_of(Key key);
[[nodiscard]] std::optional<Key> key_named(std::string_view name);
// The words of a choice, in the order of their values.
[[nodiscard]] std::span<const std::string_view> words_of(Key choice);
[[nodiscard]] std::optional<int> value_of_word(Key choice, std::string_view word);

template <class Value>
struct PerKey : std::array<Value, all_keys.size()> {
  Value& operator[](Key key) { return this->data()[static_cast<int>(key)]; }
  const Value& operator[](Key key) const { return this->data()[static_cast<int>(key)]; }
};

// The values that one key takes.
struct Domain {
  Range range;               // Of a choice: its least and greatest value.
  Format format;             // The declared type, or the narrowest that holds the range.
  std::vector<int> choices;  // Of a choice only.
  bool per_column = false;   // Each column has a value of its own.
  bool held = false;         // Configuration: one value lasts for several cases.

  [[nodiscard]] bool constant() const { return range.constant(); }
  [[nodiscard]] bool allows(const Wide& value) const;
  void set(const Range& values);
  void set(const Format& type);
  void set_choices(std::vector<int> values);
};

// One case is a tile: raw[row][col] = bias[col] + sum over k of (x[row][k] - x_zero) * (w[k][col] - w_zero),
// and each raw sum is converted once.
struct Contract {
  Contract();

  int rows = 1, cols = 1;
  bool multiplies = false;    // Without x and w, acc[row][col] is an input.
  std::optional<Format> out;  // Without it, the design only accumulates.
  int terms_per_beat = 1;     // A saturating accumulator adds this many terms, then limits.
  PerKey<Domain> domains;     // Key::acc is the accumulator's type, also where it is no input.

  Domain& operator[](Key key) { return domains[key]; }
  const Domain& operator[](Key key) const { return domains[key]; }

  [[nodiscard]] int lanes() const { return rows * cols; }
  [[nodiscard]] int max_terms() const { return static_cast<int>(domains[Key::terms].range.max); }
  // How many values of `key` one case has. Not for x and w.
  [[nodiscard]] int values_per_case(Key key) const;
  // Sets the output type, and moves each clamp that was at the old type's limit to the new one's.
  void set_out(const Format& type);
};

}  // namespace bitexact
