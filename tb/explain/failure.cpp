#include "tb/explain/failure.hpp"

#include <algorithm>
#include <array>

namespace bitexact {
namespace {

constexpr auto stage_names = std::to_array<std::string_view>({"raw", "output", "protocol", "unobserved"});
constexpr auto kind_names = std::to_array<std::string_view>(
    {"unknown",       "rounding",      "recipe",       "shift",         "overflow",
     "clamp",         "zero_point",    "bias",         "signedness",    "acc_width",
     "product_width", "most_negative", "dropped_term", "rounded_terms", "stale_accumulator",
     "lane_order",    "padding",       "latency",      "handshake",     "uninitialised",
     "hang",          "assertion"});
static_assert(kind_names.size() == static_cast<std::size_t>(FaultKind::assertion) + 1);

constexpr auto wrong_value_parts =
    std::to_array<std::pair<std::string_view, std::string WrongValue::*>>({{"where", &WrongValue::where},
                                                                           {"input", &WrongValue::input},
                                                                           {"lines", &WrongValue::lines},
                                                                           {"unrounded", &WrongValue::unrounded},
                                                                           {"expected", &WrongValue::expected},
                                                                           {"got", &WrongValue::got}});

template <class Enum, class Names>
Enum enum_named(const Names& names, const Value& name) {
  const auto found = std::ranges::find(names, name.text());
  if (found == names.end()) name.refuse("this is none of " + join(names));
  return static_cast<Enum>(found - names.begin());
}

std::string optional_text(const Value& table, std::string_view key) {
  const Value* found = table.find(key);
  return found != nullptr ? found->text() : "";
}

}  // namespace

std::string_view name_of(Failure::Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }
std::string_view name_of(FaultKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::vector<std::pair<std::string_view, std::string>> WrongValue::labelled() const {
  std::vector<std::pair<std::string_view, std::string>> parts;
  for (const auto& [label, part] : wrong_value_parts) {
    if (!(this->*part).empty()) parts.emplace_back(label, this->*part);
  }
  return parts;
}

Value Failure::to_value() const {
  Value value = Value::table({{"stage", name_of(stage)}, {"kind", name_of(kind)}});
  if (!behaves_as.entries().empty()) value.set("behaves_as", behaves_as);
  if (!binding.empty()) value.set("binding", binding);
  value.set("text", text);
  if (first_wrong) {
    Value& parts = value.set("first_wrong", Value::table());
    for (const auto& [label, part] : first_wrong->labelled()) parts.set(label, part);
  }
  if (!suspects.empty()) {
    Value& places = value.set("suspects", Value::list());
    for (const Suspect& suspect : suspects)
      places.push_back(Value::table({{"file", suspect.file}, {"line", suspect.line}}));
  }
  if (!printed.empty()) value.set("printed", printed);
  if (latency) value.set("latency", *latency);
  value.set("case_number", case_number);
  if (!case_file.empty()) {
    value.set("case", case_file);
    value.set("replay", "bitexact replay " + shell_word(case_file));
  }
  if (!wave_file.empty()) value.set("wave", wave_file);
  if (!timing.is(Value::Kind::nothing)) value.set("timing", timing);
  return value;
}

Failure Failure::from_value(const Value& value) {
  Failure failure{.stage = enum_named<Stage>(stage_names, value.at("stage")),
                  .kind = enum_named<FaultKind>(kind_names, value.at("kind")),
                  .binding = optional_text(value, "binding"),
                  .text = value.at("text").text(),
                  .printed = optional_text(value, "printed"),
                  .case_number = static_cast<std::uint64_t>(value.at("case_number").integer()),
                  .case_file = optional_text(value, "case"),
                  .wave_file = optional_text(value, "wave")};
  if (const Value* found = value.find("behaves_as")) failure.behaves_as = *found;
  if (const Value* found = value.find("first_wrong")) {
    WrongValue& wrong = failure.first_wrong.emplace();
    for (const auto& [label, part] : wrong_value_parts) wrong.*part = optional_text(*found, label);
  }
  if (const Value* found = value.find("suspects")) {
    for (const Value& place : found->items())
      failure.suspects.push_back(
          {.file = place.at("file").text(), .line = static_cast<int>(place.at("line").integer())});
  }
  if (const Value* found = value.find("latency")) failure.latency = static_cast<int>(found->integer());
  if (const Value* found = value.find("timing")) failure.timing = *found;
  return failure;
}

}  // namespace bitexact
