// The contract: what arithmetic a design promises, and over which values.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "golden/conversion.hpp"
#include "golden/format.hpp"

namespace bitexact {

class Formula;

enum class Axis { row, col, k };
inline constexpr std::array<std::string_view, 3> axis_names{"row", "col", "k"};

// The axes along which something has values. Those lie in the order k, row, col, with k outermost.
struct Axes {
  bool row = false, col = false, k = false;

  [[nodiscard]] bool has(Axis axis) const { return axis == Axis::row ? row : axis == Axis::col ? col : k; }
  friend Axes operator|(Axes a, Axes b) { return {.row = a.row || b.row, .col = a.col || b.col, .k = a.k || b.k}; }
  friend bool operator==(Axes, Axes) = default;
};

enum class AccOverflow { never, wrap, saturate };
inline constexpr std::array<std::string_view, 3> acc_overflow_names{"never", "wrap", "saturate"};

// The inputs of a contract that is written with keys.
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

// The number of an input. The keys come first, and the inputs of a written formula follow them.
using InputId = std::size_t;
[[nodiscard]] constexpr InputId input_of(Key key) { return static_cast<InputId>(key); }
inline constexpr InputId terms_input = input_of(Key::terms), first_named_input = all_keys.size();

template <class Value>
struct PerInput : std::vector<Value> {
  explicit PerInput(std::size_t count = all_keys.size()) : std::vector<Value>(count) {}

  using std::vector<Value>::operator[];
  Value& operator[](Key key) { return (*this)[input_of(key)]; }
  const Value& operator[](Key key) const { return (*this)[input_of(key)]; }
};

// The values that one input takes.
struct Domain {
  Range range;               // Of a choice: its least and greatest value.
  Format format;             // The declared type, or the narrowest that holds the range.
  std::vector<int> choices;  // Of a choice only.
  bool per_column = false;   // Each column has a value of its own.
  bool held = false;         // Configuration: one value lasts for several cases.
  std::vector<Wide> fixed;   // If there are any, the design has these values built in, and no port carries them.

  // Of an input of a written formula.
  std::string name;
  Axes axes;
  bool sorted = false;  // The values never fall along k.

  [[nodiscard]] bool constant() const { return range.constant(); }
  [[nodiscard]] bool allows(const Wide& value) const;
  void set(const Range& values);
  void set(const Format& type);
  void set_choices(std::vector<int> values);
};

// One case is a tile of rows x cols results. With keys, raw[row][col] = bias[col] + sum over k of
// (x[row][k] - x_zero) * (w[k][col] - w_zero), and each raw sum is converted once. A written formula leaves every key
// but `terms` at its default.
struct Contract {
  Contract();

  int rows = 1, cols = 1;
  bool multiplies = false;    // Without x and w, acc[row][col] is an input.
  std::optional<Format> out;  // Without it, the design only accumulates.
  int terms_per_beat = 1;     // A saturating accumulator adds this many terms, then limits.
  PerInput<Domain> domains;   // Key::acc is the accumulator's type, also where it is no input.

  // As written, or what the keys stand for. Only the program sets it; the library needs none.
  std::shared_ptr<const Formula> formula;

  Domain& operator[](Key key) { return domains[key]; }
  const Domain& operator[](Key key) const { return domains[key]; }

  [[nodiscard]] bool has_keys() const { return domains.size() == all_keys.size(); }
  // Whether it has keys, and a port for each operand: what networks, vector files and fitted contracts are about.
  [[nodiscard]] bool is_standard() const;

  // Those that a case gives values to. A table is none.
  [[nodiscard]] std::vector<InputId> inputs() const;
  [[nodiscard]] bool has(InputId input) const;
  [[nodiscard]] std::string_view name(InputId input) const;
  [[nodiscard]] std::optional<InputId> input_named(std::string_view wanted) const;
  // The words for the values of a choice; none for a number.
  [[nodiscard]] std::span<const std::string_view> words(InputId input) const;
  [[nodiscard]] std::string value_text(InputId input, const Wide& value) const;
  [[nodiscard]] Axes axes(InputId input) const;
  // Whether the input has the axis k. Such an operand has at most 32 bits.
  [[nodiscard]] bool is_operand(InputId input) const { return axes(input).k; }
  // The input whose value pads an operand. With a written formula, that is always 0.
  [[nodiscard]] InputId padding_of(InputId operand) const;
  // Two inputs of which the first is never above the second, if their ranges alone do not see to that.
  [[nodiscard]] std::optional<std::pair<InputId, InputId>> ordered_pair() const;

  // Values at one k, and where one lane's is among them.
  [[nodiscard]] std::size_t width(Axes along) const {
    return (along.row ? rows : 1) * std::size_t(along.col ? cols : 1);
  }
  [[nodiscard]] std::size_t position(Axes along, int row, int col, std::size_t k = 0) const {
    return (along.k ? k * width(along) : 0) + (along.row ? row * (along.col ? cols : 1) : 0) + (along.col ? col : 0);
  }
  [[nodiscard]] const Range& terms() const { return domains[Key::terms].range; }
  [[nodiscard]] int lanes() const { return rows * cols; }
  [[nodiscard]] int max_terms() const { return static_cast<int>(domains[Key::terms].range.max); }
  // How many values of an input one case has. None of an operand, whose count follows from the case's terms.
  [[nodiscard]] int values_per_case(InputId input) const;
  [[nodiscard]] int values_per_case(Key key) const { return values_per_case(input_of(key)); }
  // Sets the output type, and moves each clamp that was at the old type's limit to the new one's.
  void set_out(const Format& type);
};

}  // namespace bitexact
