#include "tb/design/contract_table.hpp"

#include "tb/design/formula_table.hpp"
#include "tb/formula/parser.hpp"

namespace bitexact {
namespace {

constexpr int longest_side = 1024, most_sums = 65536, most_terms = 1 << 20, most_operands = 1 << 24;

int choice_of(Key key, const Value& word, const std::string& text) {
  if (const auto value = value_of_word(key, lower_case(text))) return *value;
  const std::vector<std::string> words(words_of(key).begin(), words_of(key).end());
  word.refuse(fmt::format("'{}' is not a known {}", text, name_of(key)),
              fmt::format("the nearest is '{}'; the choices are {}", nearest(text, words), join(words)));
}

std::vector<int> read_choices(Key key, const Value& value, const NumberReader& numbers) {
  std::vector<int> choices;
  if (value.is(Value::Kind::table)) {
    for (const auto& [choice, code] : numbers.codes(key, value)) choices.push_back(choice);
  } else {
    for (const Value& word : value.one_or_more()) {
      choices.push_back(choice_of(key, word, word.is(Value::Kind::text) ? word.text() : to_toml(word)));
    }
  }
  if (choices.empty()) value.refuse(fmt::format("'{}' has no choices", name_of(key)), "name at least one");
  return choices;
}

void refuse_keys(const Value& table, std::initializer_list<Key> keys, const std::string& reason,
                 const std::string& mend) {
  for (const Key key : keys) {
    if (const Value* entry = table.find(name_of(key))) {
      throw InputError(entry->key_place, fmt::format("'{}' has no effect, because {}", entry->key, reason), mend);
    }
  }
}

void check_within(const Value& table, const Contract& contract, Key key, const Range& allowed) {
  if (allowed.contains(contract[key].range)) return;
  const Value* entry = table.find(name_of(key));
  (entry != nullptr ? *entry : table)
      .refuse(
          fmt::format("'{}' is {}, and must stay within {}", name_of(key), contract[key].range.str(), allowed.str()),
          "narrow it to the values that the design takes");
}

void check_limits(const Value& table, const Contract& contract) {
  if (contract.lanes() > most_sums) {
    table.at("rows").refuse(
        fmt::format("a tile of {} x {} is past the limit of {} sums", contract.rows, contract.cols, most_sums),
        "check a smaller instance of the design");
  }
  check_within(table, contract, Key::terms, {1, longest_sum(contract)});
  check_within(table, contract, Key::shift, {-largest_shift, largest_shift});
  if (contract[Key::clamp_min].range.min > contract[Key::clamp_max].range.max) {
    table.at(table.find("clamp_min") != nullptr ? "clamp_min" : "clamp_max")
        .refuse("clamp_min is always above clamp_max", "change one of them");
  }
}

void read_fixed_keys(const Value& table, const NumberReader& numbers, Contract& contract) {
  for (const Value& entry : table.entries()) {
    const std::optional<Key> key = key_named(entry.key);
    if (!key || !has_fixed_values(entry)) continue;
    if (*key != Key::w && *key != Key::bias && *key != Key::multiplier && *key != Key::shift)
      entry.refuse(fmt::format("'{}' cannot have fixed values", entry.key),
                   "w, bias, multiplier and shift can; for others, write a formula");
    check_limits(table, contract);
    entry.allow_only({"type", "range", "frac", "values", "file"});
    contract[*key] = *key == Key::w ? read_domain(entry, {Axis::k, Axis::col}, widest_operand, numbers, contract)
                                    : read_domain(entry, {Axis::col}, widest_value, numbers, contract);
    contract[*key].per_column = *key != Key::w;
  }
}

}  // namespace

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
    const auto parameter = std::ranges::find(top_.parameters, name, &Parameter::name);
    if (parameter == top_.parameters.end() || !parameter->value) {
      std::vector<std::string> names;
      for (const Parameter& known : top_.parameters) {
        if (known.value) names.push_back(known.name);
      }
      text.refuse(fmt::format("the top module has no integer parameter '{}'", name),
                  names.empty() ? "write the number" : fmt::format("the nearest is '${}'", nearest(name, names)));
    }
    result.replace(at, end - at, parameter->value->str());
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

int longest_sum(const Contract& contract) {
  return std::min(most_terms, most_operands / (contract.rows + contract.cols));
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
    Value word;
    word.place = entry.key_place;
    const Wide code = number(entry);
    if (std::ranges::count(codes, code, &Codes::value_type::second) > 0) {
      entry.refuse(fmt::format("two choices of '{}' have the code {}", name_of(choice), code), "give each its own");
    }
    codes[choice_of(choice, word, entry.key)] = code;
  }
  return codes;
}

Contract read_contract(const Value& table, const NumberReader& numbers) {
  const bool is_written = table.find("formula") != nullptr;
  std::vector<std::string> known{"rows", "cols", "formula", is_written ? "inputs" : "out"};
  for (const Key key : all_keys) {
    if (!is_written || key == Key::terms) known.emplace_back(name_of(key));
  }
  for (const Value& entry : table.entries()) {
    if (std::ranges::count(known, entry.key) > 0 ||
        !(is_written ? key_named(entry.key) || entry.key == "out" : entry.key == "inputs"))
      continue;
    throw InputError(
        entry.key_place, fmt::format("'{}' has no effect {} a formula", entry.key, is_written ? "beside" : "without"),
        is_written ? "say it in the formula, or move it to [contract.inputs]" : "add formula to [contract]");
  }
  table.allow_only(known);

  Contract contract;
  if (const Value* rows = table.find("rows")) contract.rows = numbers.number(*rows, 1, longest_side);
  if (const Value* cols = table.find("cols")) contract.cols = numbers.number(*cols, 1, longest_side);
  if (is_written) {
    if (const Value* terms = table.find("terms")) contract[Key::terms] = numbers.domain(*terms, widest_value);
    check_limits(table, contract);
    read_formula(table, numbers, contract);
    return contract;
  }
  if (const Value* out = table.find("out")) contract.set_out(numbers.type(*out, widest_value));
  contract.multiplies = table.find("x") != nullptr || table.find("w") != nullptr;
  for (const Key key : all_keys) {
    const bool operand = key == Key::x || key == Key::w;
    const bool needed = key == Key::acc || (contract.multiplies && (operand || key == Key::terms));
    const Value* value = needed ? &table.at(name_of(key)) : table.find(name_of(key));
    if (value == nullptr) continue;
    const bool is_clamp = key == Key::clamp_min || key == Key::clamp_max;
    if (has_fixed_values(*value) || (is_clamp && value->is(Value::Kind::text) && value->text() == "out")) continue;
    if (is_choice(key)) {
      contract[key].set_choices(read_choices(key, *value, numbers));
    } else if (key == Key::acc && contract.multiplies) {
      contract[key].set(numbers.type(*value, widest_value));
    } else {
      contract[key] = numbers.domain(*value, operand ? widest_operand : widest_value);
    }
  }

  read_fixed_keys(table, numbers, contract);
  if (!contract.multiplies) {
    refuse_keys(table, {Key::terms, Key::x_zero, Key::w_zero}, "the contract has no x and w",
                "remove it, or add x and w");
    if (!contract.out && table.find("bias") == nullptr)
      table.refuse("the contract has neither x and w nor out, so there is nothing to check", "add them");
  }
  if (!contract.out) {
    refuse_keys(table,
                {Key::multiplier, Key::shift, Key::zero_point, Key::clamp_min, Key::clamp_max, Key::relu, Key::recipe,
                 Key::rounding, Key::overflow},
                "the contract has no out", "remove it, or add the output's type as out");
  } else if (table.find("shift") == nullptr) {
    const int frac = contract.multiplies ? contract[Key::x].format.frac + contract[Key::w].format.frac
                                         : contract[Key::acc].format.frac;
    contract[Key::shift].set(Range{frac - contract.out->frac, frac - contract.out->frac});
  }
  check_limits(table, contract);
  return contract;
}

Value type_value(const Format& type) {
  return type.frac == 0 ? Value(type.name()) : Value::table({{"type", type.name()}, {"frac", type.frac}});
}

Value contract_value(const Contract& contract, InputId input) {
  const Domain& domain = contract.domains[input];
  if (contract.words(input).empty()) {
    if (domain.constant()) return domain.range.min;
    return domain.range == domain.format.range() ? type_value(domain.format)
                                                 : Value::list({domain.range.min, domain.range.max});
  }
  std::vector<Value> words;
  for (const int choice : domain.choices)
    words.push_back(input == input_of(Key::relu) ? Value(choice != 0) : Value(contract.words(input)[choice]));
  return words.size() == 1 ? words.front() : Value::list(words);
}

}  // namespace bitexact
