#include "tb/design/formula_table.hpp"

#include <fstream>

#include "tb/design/binding.hpp"
#include "tb/design/memory_image.hpp"
#include "tb/formula/parser.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_table = 65536;
constexpr std::size_t most_input_values = 1 << 24;
constexpr std::size_t most_values = 1 << 27;

// A TOML string has lost its quotes and perhaps a first line break, so its line is looked for in the file.
Place place_in(const Value& text, std::size_t offset, std::size_t length) {
  const std::string& whole = text.text();
  const std::size_t start = offset == 0 ? 0 : whole.rfind('\n', offset - 1) + 1;
  const std::string wanted = replace_all(whole.substr(start, whole.find('\n', start) - start), "\r", "");
  const int first = text.place.line + static_cast<int>(std::count(whole.data(), whole.data() + start, '\n'));
  std::error_code ignored;
  if (text.place.line < 1 || !fs::is_regular_file(text.place.file, ignored)) return text.place;
  std::ifstream file(text.place.file);
  std::string line;
  bool starts_below = false;
  for (int number = 1; std::getline(file, line); ++number) {
    const std::size_t from = number == text.place.line ? std::min<std::size_t>(text.place.column, line.size()) : 0;
    if (number == text.place.line) starts_below = line.find_first_not_of("\"'\r", from) == std::string::npos;
    if (number < first + (starts_below ? 1 : 0)) continue;
    const std::size_t column = line.find(wanted, from);
    if (column == std::string::npos) break;
    const std::size_t room = std::max<std::size_t>(wanted.size() - std::min(wanted.size(), offset - start), 1);
    return {.file = text.place.file,
            .line = number,
            .column = static_cast<int>(column + offset - start + 1),
            .length = static_cast<int>(std::min(length, room))};
  }
  return text.place;
}

std::vector<Wide> read_values(const Value& entry, const Format& type, const NumberReader& numbers) {
  if (const Value* file = entry.find("file")) {
    if (entry.find("values") != nullptr) file->refuse("there are both values and a file", "remove one of the two");
    if (entry.find("type") == nullptr)
      file->refuse("a file needs the type of its words", R"(add type = "int8", or another)");
    return read_memory_image(*file, type, numbers.folder);
  }
  std::vector<Wide> values;
  for (const Value& item : entry.at("values").items()) values.push_back(numbers.number(item));
  return values;
}

Axes set_of(const std::vector<Axis>& axes) {
  const auto has = [&](Axis axis) { return std::ranges::count(axes, axis) > 0; };
  return {.row = has(Axis::row), .col = has(Axis::col), .k = has(Axis::k)};
}

// The file has the values in the order of its `axes`, and a Domain in the order k, row, col.
std::vector<Wide> in_stored_order(const Value& source, std::vector<Wide> values, const std::vector<Axis>& axes,
                                  const Contract& contract) {
  std::size_t count = 1;
  for (const Axis axis : axes) count *= extent(contract, axis, contract.max_terms());
  if (axes.empty() ? values.empty() || values.size() > longest_table : values.size() != count) {
    source.refuse(fmt::format("there are {} here", counted(values.size(), "value")),
                  axes.empty() ? fmt::format("a table has from 1 to {}", longest_table)
                               : fmt::format("give {}, one for each position on the axes", count));
  }
  if (axes.empty()) return values;
  std::vector<Wide> stored(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<int, 3> at{};
    std::size_t left = i;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      const int length = extent(contract, *axis, contract.max_terms());
      at.at(static_cast<int>(*axis)) = static_cast<int>(left % length);
      left /= length;
    }
    stored[contract.position(set_of(axes), at[0], at[1], at[2])] = std::move(values[i]);
  }
  return stored;
}

std::vector<Axis> read_axes(const Value& entry) {
  const Value* given = entry.is(Value::Kind::table) ? entry.find("axes") : nullptr;
  std::vector<Axis> axes;
  if (given == nullptr) return axes;
  for (const Value& item : given->one_or_more()) {
    for (const std::string& word : split(lower_case(item.text()), " ,\t")) {
      const auto axis = static_cast<std::size_t>(std::ranges::find(axis_names, word) - axis_names.begin());
      if (axis == axis_names.size())
        item.refuse(fmt::format("'{}' is not an axis", word), R"(the axes are row, col and k, as in "row k")");
      if (set_of(axes).has(static_cast<Axis>(axis)))
        item.refuse(fmt::format("'{}' is named twice", word), "name each axis once");
      axes.push_back(static_cast<Axis>(axis));
    }
  }
  return axes;
}

Domain read_input(const Value& entry, const NumberReader& numbers, const Contract& contract) {
  if (const std::string objection = objection_to_name(entry.key); !objection.empty())
    throw InputError(entry.key_place, fmt::format("an input cannot be named '{}': {}", entry.key, objection),
                     "choose another name");
  const std::vector<Axis> axes = read_axes(entry);
  const int most_bits = set_of(axes).k ? widest_operand : widest_value;
  const bool is_table = entry.is(Value::Kind::table);
  if (is_table) entry.allow_only({"type", "range", "axes", "values", "file", "sorted"});
  Domain domain = is_table ? read_domain(entry, axes, most_bits, numbers, contract) : numbers.domain(entry, most_bits);
  domain.name = entry.key;
  domain.axes = set_of(axes);
  if (const Value* sorted = is_table ? entry.find("sorted") : nullptr; sorted != nullptr && sorted->boolean()) {
    if (!domain.axes.k) sorted->refuse("only values along k can be sorted", R"(add axes = "k", or remove sorted)");
    const std::size_t lanes = contract.width(domain.axes);
    for (std::size_t i = lanes; i < domain.fixed.size(); ++i) {
      if (domain.fixed[i] < domain.fixed[i - lanes])
        sorted->refuse("these values fall along k", "put them in order, or remove sorted");
    }
    domain.sorted = domain.fixed.empty();
  }
  return domain;
}

void check_size(const Value& text, const Formula& formula) {
  const Contract& contract = formula.contract;
  std::size_t operands = 0, values = 0;
  for (const Node& node : formula.nodes) {
    const std::size_t count = contract.width(node.axes) * (node.axes.k ? contract.max_terms() : 1);
    (node.operands.empty() ? operands : values) += count;
  }
  if (operands > most_input_values || values > most_values) {
    text.refuse(fmt::format("one case is past the limit of {} input values and {} computed ones", most_input_values,
                            most_values),
                "check a smaller instance of the design, or shorter sums");
  }
}

}  // namespace

bool has_fixed_values(const Value& entry) {
  return entry.is(Value::Kind::table) && (entry.find("values") != nullptr || entry.find("file") != nullptr);
}

Domain read_domain(const Value& entry, const std::vector<Axis>& axes, int most_bits, const NumberReader& numbers,
                   const Contract& contract) {
  const Value* type = entry.find("type");
  const Value* range = entry.find("range");
  if (type != nullptr && range != nullptr) range->refuse("there are both a type and a range", "remove one of the two");
  if (type == nullptr && range == nullptr && !has_fixed_values(entry))
    entry.refuse(fmt::format("'{}' has neither a type nor a range", entry.key),
                 R"(add type = "int8" or range = [0, 15], for instance)");
  Domain domain;
  domain.set(Format{.bits = most_bits});
  if (type != nullptr) domain.set(numbers.type(*type, most_bits));
  if (range != nullptr) domain = numbers.domain(*range, most_bits);
  if (const Value* frac = entry.find("frac")) domain.format.frac = numbers.number(*frac, -largest_shift, largest_shift);
  if (!has_fixed_values(entry)) return domain;
  const Value& source = entry.at(entry.find("file") != nullptr ? "file" : "values");
  domain.fixed = in_stored_order(source, read_values(entry, domain.format, numbers), axes, contract);
  const auto [least, greatest] = std::ranges::minmax_element(domain.fixed);
  for (const Wide& value : {*least, *greatest}) {
    if (!domain.range.contains(value))
      source.refuse(fmt::format("{} is outside {}", value, domain.range.str()), "mend the value, or widen the type");
  }
  domain.range = {*least, *greatest};
  return domain;
}

void read_formula(const Value& table, const NumberReader& numbers, Contract& contract) {
  const Value& text = table.at("formula");
  const Value* inputs = table.find("inputs");
  if (inputs == nullptr || inputs->entries().empty())
    text.refuse("the formula has no inputs", R"(name them in [contract.inputs], as in a = "int8")");
  if (inputs->entries().size() > most_named_inputs)
    inputs->refuse(fmt::format("there are more than the limit of {} inputs", most_named_inputs),
                   "give some of them an axis, or check the design in parts");
  for (const Value& entry : inputs->entries()) contract.domains.push_back(read_input(entry, numbers, contract));
  try {
    const auto parameter = [&](const std::string& name) { return numbers.parameter(name); };
    contract.formula = std::make_shared<const Formula>(parse_formula(text.text(), contract, parameter));
  } catch (const FormulaError& error) {
    throw InputError(place_in(text, error.offset, error.length), error.what(), error.mend);
  }
  check_size(text, *contract.formula);
}

}  // namespace bitexact
