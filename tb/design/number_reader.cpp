#include "tb/design/number_reader.hpp"

#include "tb/formula/parser.hpp"

namespace bitexact {

std::optional<Wide> NumberReader::parameter(const std::string& name) const {
  const auto found = std::ranges::find(top_.parameters, name, &Parameter::name);
  return found == top_.parameters.end() ? std::nullopt : found->value;
}

std::string NumberReader::expanded(const Value& text) const {
  std::string result = text.text();
  for (std::size_t at = result.find('$'); at != std::string::npos; at = result.find('$', at)) {
    std::size_t end = at + 1;
    while (end < result.size() && is_word_letter(result[end])) ++end;
    const std::string name = result.substr(at + 1, end - at - 1);
    const std::optional<Wide> value = parameter(name);
    if (!value) {
      std::vector<std::string> names;
      for (const Parameter& known : top_.parameters) {
        if (known.value) names.push_back(known.name);
      }
      text.refuse(fmt::format("the top module has no integer parameter '{}'", name),
                  names.empty() ? "write the number" : fmt::format("the nearest is '${}'", nearest(name, names)));
    }
    result.replace(at, end - at, value->str());
  }
  return result;
}

Wide NumberReader::number(const Value& value) const {
  if (!value.is(Value::Kind::text)) return value.integer();
  const std::string text = expanded(value);
  if (auto spelled = Wide::parse(trim(text))) return *spelled;
  try {
    return parse_number(text);
  } catch (const FormulaError&) {
    value.refuse(fmt::format("'{}' is not a number or a type", value.text()),
                 R"(write a number, a range [min, max], a type such as "int8", or parameters as in "$WIDTH - 1")");
  }
}

int NumberReader::number(const Value& value, int min, int max) const {
  Value plain = number(value);
  plain.place = value.place;
  plain.key = value.key;
  return static_cast<int>(plain.integer(min, max));
}

Format NumberReader::type(const Value& value, int most_bits) const {
  if (value.is(Value::Kind::table)) {
    value.allow_only({"type", "frac"});
    Format format = type(value.at("type"), most_bits);
    if (const Value* frac = value.find("frac")) format.frac = number(*frac, -largest_shift, largest_shift);
    return format;
  }
  const auto format = Format::parse(lower_case(trim(expanded(value))));
  if (!format)
    value.refuse(fmt::format("'{}' is not a type", value.text()), R"(write "intN" or "uintN", such as "int8")");
  if (format->bits > most_bits) {
    value.refuse(fmt::format("{} is wider than the limit of {} bits", format->name(), most_bits),
                 "use a narrower type");
  }
  return *format;
}

Domain NumberReader::domain(const Value& value, int most_bits) const {
  Domain domain;
  const bool names_type = value.is(Value::Kind::text) && lower_case(expanded(value)).find("int") != std::string::npos;
  if (names_type || value.is(Value::Kind::table)) {
    domain.set(type(value, most_bits));
    return domain;
  }
  const std::vector<Value> ends = value.one_or_more();
  if (value.is(Value::Kind::list) && ends.size() != 2) value.refuse("a range has two numbers", "write [min, max]");
  const Range range{number(ends.front()), number(ends.back())};
  if (range.empty()) value.refuse("this range is empty", fmt::format("write [{}, {}]", range.max, range.min));
  domain.set(range);
  if (domain.format.bits > most_bits)
    value.refuse(fmt::format("this is wider than the limit of {} bits", most_bits), "narrow it");
  return domain;
}

Codes NumberReader::codes(Key choice, const Value& table) const {
  Codes codes;
  for (const Value& entry : table.entries()) {
    const Wide code = number(entry);
    if (std::ranges::count(codes, code, &Codes::value_type::second) > 0) {
      entry.refuse(fmt::format("two choices of '{}' have the code {}", name_of(choice), code), "give each its own");
    }
    codes[choice_of(choice, entry.key, entry.key_place)] = code;
  }
  return codes;
}

int choice_of(Key choice, const std::string& word, const Place& at) {
  if (const auto value = value_of_word(choice, lower_case(word))) return *value;
  const std::vector<std::string> words(words_of(choice).begin(), words_of(choice).end());
  throw InputError(at, fmt::format("'{}' is not a known {}", word, name_of(choice)),
                   fmt::format("the nearest is '{}'; the choices are {}", nearest(word, words), join(words)));
}

}  // namespace bitexact
