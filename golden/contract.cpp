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

int Contract::values_per_case(Key key) const {
  if (key == Key::acc) return multiplies ? 0 : lanes();
  return domains[key].per_column ? cols : 1;
}

void Contract::set_out(const Format& type) {
  const Range limits = type.range();
  Domain &low = domains[Key::clamp_min], &high = domains[Key::clamp_max];
  if (!out || (low.constant() && low.range.min == out->range().min)) low.set(Range{limits.min, limits.min});
  if (!out || (high.constant() && high.range.max == out->range().max)) high.set(Range{limits.max, limits.max});
  out = type;
}

}  // namespace bitexact
