#include "golden/contract.hpp"

#include <algorithm>

namespace bitexact {
namespace {

constexpr std::array<std::string_view, all_keys.size()> key_names{
    "x",          "w",         "acc",       "bias", "terms",  "x_zero",   "w_zero",   "multiplier",  "shift",
    "zero_point", "clamp_min", "clamp_max", "relu", "recipe", "rounding", "overflow", "acc_overflow"};
constexpr std::array<std::string_view, 2> relu_names{"false", "true"};

std::optional<int> index_in(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<int>(found - names.begin()));
}

}  // namespace

std::string_view name_of(Key key) { return key_names.at(static_cast<int>(key)); }

std::optional<Key> key_named(std::string_view name) {
  const auto index = index_in(key_names, name);
  return index ? std::optional(static_cast<Key>(*index)) : std::nullopt;
}

std::span<const std::string_view> words_of(Key choice) {
  switch (choice) {
    case Key::relu: return relu_names;
    case Key::recipe: return recipe_names;
    case Key::rounding: return rounding_names;
    case Key::overflow: return overflow_names;
    case Key::acc_overflow: return acc_overflow_names;
    default: return {};
  }
}

std::optional<int> value_of_word(Key choice, std::string_view word) { return index_in(words_of(choice), word); }

bool Domain::allows(const Wide& value) const {
  return range.contains(value) && (choices.empty() || std::ranges::count(choices, static_cast<int>(value)) > 0);
}

void Domain::set(const Range& values) {
  format = Format::narrowest_for(values);
  range = values;
}

void Domain::set(const Format& type) {
  range = type.range();
  format = type;
}

void Domain::set_choices(std::vector<int> values) {
  choices = std::move(values);
  std::ranges::sort(choices);
  choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
  set(Range{choices.front(), choices.back()});
}

Contract::Contract() {
  for (const Key key : all_keys) domains[key].set(Range{0, 0});
  for (const Key key : choice_keys) domains[key].set_choices({0});
  domains[Key::rounding].set_choices({static_cast<int>(Rounding::half_even)});
  domains[Key::terms].set(Range{1, 1});
  domains[Key::multiplier].set(Range{1, 1});
  domains[Key::acc].set(Format{});
}

bool Contract::is_standard() const {
  if (!has_keys() || std::ranges::any_of(domains, [](const Domain& domain) { return !domain.fixed.empty(); }))
    return false;
  if (!multiplies) return domains[Key::bias].range == Range{0, 0} && !domains[Key::acc].held;
  return std::ranges::none_of(std::array{Key::x, Key::w},
                              [&](Key key) { return domains[key].constant() || domains[key].held; });
}

bool Contract::has(InputId input) const {
  if (input >= first_named_input) return domains[input].fixed.empty() || domains[input].axes != Axes{};
  if (!has_keys()) return input == terms_input;
  return input > input_of(Key::acc) || multiplies == (input != input_of(Key::acc));
}

std::vector<InputId> Contract::inputs() const {
  std::vector<InputId> all;
  for (InputId input = 0; input < domains.size(); ++input) {
    if (has(input)) all.push_back(input);
  }
  return all;
}

std::string_view Contract::name(InputId input) const {
  return input < first_named_input ? key_names.at(input) : std::string_view(domains[input].name);
}

std::optional<InputId> Contract::input_named(std::string_view wanted) const {
  for (InputId input = 0; input < domains.size(); ++input) {
    if ((has_keys() || input == terms_input || input >= first_named_input) && name(input) == wanted) return input;
  }
  return std::nullopt;
}

std::span<const std::string_view> Contract::words(InputId input) const {
  return input < first_named_input && !domains[input].choices.empty() ? words_of(static_cast<Key>(input))
                                                                      : std::span<const std::string_view>();
}

std::string Contract::value_text(InputId input, const Wide& value) const {
  return words(input).empty() ? value.str() : std::string(words(input)[static_cast<int>(value)]);
}

Axes Contract::axes(InputId input) const {
  if (input >= first_named_input) return domains[input].axes;
  if (input == input_of(Key::x)) return {.row = true, .k = true};
  if (input == input_of(Key::w)) return {.col = true, .k = true};
  return input == input_of(Key::acc) ? Axes{.row = true, .col = true} : Axes{.col = domains[input].per_column};
}

InputId Contract::padding_of(InputId operand) const {
  return input_of(operand == input_of(Key::w) ? Key::w_zero : Key::x_zero);
}

std::optional<std::pair<InputId, InputId>> Contract::ordered_pair() const {
  if (domains[Key::clamp_min].range.max <= domains[Key::clamp_max].range.min) return std::nullopt;
  return std::pair(input_of(Key::clamp_min), input_of(Key::clamp_max));
}

int Contract::values_per_case(InputId input) const {
  const bool is_setting_key = input > input_of(Key::acc) && input < first_named_input;
  return is_setting_key || (has(input) && !is_operand(input)) ? static_cast<int>(width(axes(input))) : 0;
}

void Contract::set_out(const Format& type) {
  const Range limits = type.range();
  Domain &low = domains[Key::clamp_min], &high = domains[Key::clamp_max];
  if (!out || (low.constant() && low.range.min == out->range().min)) low.set(Range{limits.min, limits.min});
  if (!out || (high.constant() && high.range.max == out->range().max)) high.set(Range{limits.max, limits.max});
  out = type;
}

}  // namespace bitexact
