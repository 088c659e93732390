#include "tb/design/contract_table.hpp"

#include "tb/design/formula_table.hpp"

namespace bitexact {
namespace {

constexpr int longest_side = 1024;
constexpr int most_sums = 65536;
constexpr int most_terms = 1 << 20;
constexpr int most_operands = 1 << 24;

std::vector<int> read_choices(Key key, const Value& value, const NumberReader& numbers) {
  std::vector<int> choices;
  if (value.is(Value::Kind::table)) {
    for (const auto& [choice, code] : numbers.codes(key, value)) choices.push_back(choice);
  } else {
    for (const Value& word : value.one_or_more()) {
      choices.push_back(choice_of(key, word.is(Value::Kind::text) ? word.text() : to_toml(word), word.place));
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
  const Value& blamed = entry != nullptr ? *entry : table;
  blamed.refuse(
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

// A key of the other kind of contract gets a message of its own.
void check_key_names(const Value& table, bool has_formula) {
  std::vector<std::string> known{"rows", "cols", "formula", has_formula ? "inputs" : "out"};
  for (const Key key : all_keys) {
    if (!has_formula || key == Key::terms) known.emplace_back(name_of(key));
  }
  for (const Value& entry : table.entries()) {
    if (std::ranges::count(known, entry.key) > 0) continue;
    if (has_formula && (key_named(entry.key) || entry.key == "out")) {
      throw InputError(entry.key_place, fmt::format("'{}' has no effect beside a formula", entry.key),
                       "say it in the formula, or move it to [contract.inputs]");
    }
    if (entry.key == "inputs")
      throw InputError(entry.key_place, "'inputs' has no effect without a formula", "add formula to [contract]");
  }
  table.allow_only(known);
}

void read_keys(const Value& table, const NumberReader& numbers, Contract& contract) {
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
}

}  // namespace

int longest_sum(const Contract& contract) {
  return std::min(most_terms, most_operands / (contract.rows + contract.cols));
}

Contract read_contract(const Value& table, const NumberReader& numbers) {
  const bool is_written = table.find("formula") != nullptr;
  check_key_names(table, is_written);
  Contract contract;
  if (const Value* rows = table.find("rows")) contract.rows = numbers.number(*rows, 1, longest_side);
  if (const Value* cols = table.find("cols")) contract.cols = numbers.number(*cols, 1, longest_side);
  if (is_written) {
    if (const Value* terms = table.find("terms")) contract[Key::terms] = numbers.domain(*terms, widest_value);
    check_limits(table, contract);
    read_formula(table, numbers, contract);
  } else {
    read_keys(table, numbers, contract);
    check_limits(table, contract);
  }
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
