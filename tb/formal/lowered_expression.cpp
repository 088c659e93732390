#include "tb/formal/lowered_expression.hpp"

#include "tb/support/text.hpp"

namespace bitexact::formal {
namespace {

// A and B stand for the operands, C for a third, and W for the result's width.
const std::map<std::string_view, std::string_view> operations{{"add", "A + B"},
                                                              {"sub", "A - B"},
                                                              {"negate", "-A"},
                                                              {"mul", "A * B"},
                                                              {"muls", "$signed(A) * $signed(B)"},
                                                              {"div", "A / B"},
                                                              {"divs", "$signed(A) / $signed(B)"},
                                                              {"moddiv", "A % B"},
                                                              {"moddivs", "$signed(A) % $signed(B)"},
                                                              {"and", "A & B"},
                                                              {"or", "A | B"},
                                                              {"xor", "A ^ B"},
                                                              {"not", "~A"},
                                                              {"logand", "A && B"},
                                                              {"logor", "A || B"},
                                                              {"lognot", "!A"},
                                                              {"redand", "&A"},
                                                              {"redor", "|A"},
                                                              {"redxor", "^A"},
                                                              {"eq", "A == B"},
                                                              {"neq", "A != B"},
                                                              {"eqcase", "A == B"},
                                                              {"neqcase", "A != B"},
                                                              {"lt", "A < B"},
                                                              {"lte", "A <= B"},
                                                              {"gt", "A > B"},
                                                              {"gte", "A >= B"},
                                                              {"lts", "$signed(A) < $signed(B)"},
                                                              {"ltes", "$signed(A) <= $signed(B)"},
                                                              {"gts", "$signed(A) > $signed(B)"},
                                                              {"gtes", "$signed(A) >= $signed(B)"},
                                                              {"shiftl", "A << B"},
                                                              {"shiftr", "A >> B"},
                                                              {"shiftrs", "$signed(A) >>> B"},
                                                              {"extend", "W'(A)"},
                                                              {"extends", "W'($signed(A))"},
                                                              {"concat", "A, B"},
                                                              {"replicate", "B{A}"},
                                                              {"cond", "A ? B : C"},
                                                              {"countones", "W'($countones(A))"},
                                                              {"signed", "A"},
                                                              {"unsigned", "A"}};

// A literal such as 32'sh1f, as a signed number of its width.
int number_of(Element constant) {
  const std::string text = constant.attribute("name").value();
  const std::size_t digits = text.find('h');
  if (kind_of(constant) != "const" || digits == std::string::npos) throw CannotLower(constant, "this range");
  return static_cast<int>(std::stoull(text.substr(digits + 1), nullptr, 16));
}

}  // namespace

std::string identifier_of(Element element, const char* attribute) {
  const std::string path = element.attribute("dotted").value();
  const std::string name = (path.empty() ? "" : path + ".") + element.attribute(attribute).value();
  return fmt::format("\\{} ", replace_all(replace_all(name, "__BRA__", "["), "__KET__", "]"));
}

ExpressionWriter::ExpressionWriter(Element type_table) {
  for (const pugi::xpath_node& type : type_table.select_nodes(".//*[@id]"))
    types_[type.node().attribute("id").value()] = type.node();
}

int ExpressionWriter::type_width(Element type) const {
  const std::string_view kind = kind_of(type), name = type.attribute("name").value();
  if (kind == "basicdtype") {
    if (name == "real" || name == "string") throw CannotLower(type, fmt::format("a {}", name));
    return std::abs(type.attribute("left").as_int() - type.attribute("right").as_int()) + 1;
  }
  if (kind == "structdtype" || kind == "uniondtype") {
    int bits = 0;
    for (const Element member : type)
      bits = kind == "structdtype" ? bits + type_width(member) : std::max(bits, type_width(member));
    return bits;
  }
  const auto inner = types_.find(type.attribute("sub_dtype_id").value());
  if (inner == types_.end()) throw CannotLower(type, fmt::format("a type of kind '{}'", kind));
  const Element range = type.child("range");
  return type_width(inner->second) *
         (!range ? 1 : std::abs(number_of(range.first_child()) - number_of(range.last_child())) + 1);
}

int ExpressionWriter::width(Element element) const {
  const auto type = types_.find(element.attribute("dtype_id").value());
  if (type == types_.end()) throw CannotLower(element, fmt::format("a '{}' without a type", kind_of(element)));
  return type_width(type->second);
}

// Verilator counts the elements of an array from 0, whatever range was declared.
std::string ExpressionWriter::low_bit_of(Element select) const {
  const std::string index = fmt::format("32'({})", value(select.first_child().next_sibling()));
  return kind_of(select) == "sel" ? index : fmt::format("{} * 32'd{}", index, width(select));
}

ExpressionWriter::Slice ExpressionWriter::slice_of(Element element) const {
  const std::string_view kind = kind_of(element);
  if (kind == "varref" || kind == "varxref") return {identifier_of(element)};
  if (kind != "sel" && kind != "arraysel") return {};
  Slice slice = slice_of(element.first_child());
  slice.low += (slice.low.empty() ? "" : " + ") + low_bit_of(element);
  return slice;
}

std::string ExpressionWriter::target(Element element) const {
  if (kind_of(element) == "concat")
    return fmt::format("{{{}, {}}}", target(element.first_child()), target(element.last_child()));
  const Slice slice = slice_of(element);
  if (slice.variable.empty()) return value(element);
  return slice.low.empty() ? slice.variable : fmt::format("{}[{} +: {}]", slice.variable, slice.low, width(element));
}

std::string ExpressionWriter::array_value(Element element) const {
  std::map<int, std::string, std::greater<>> items;
  int bits = 0;
  for (const Element item : element.children("inititem")) {
    items[item.attribute("index").as_int()] = value(item.first_child());
    bits += width(item.first_child());
  }
  if (bits != width(element.parent())) throw CannotLower(element, "an array constant with a default");
  std::vector<std::string> parts;
  for (const auto& [index, text] : items) parts.push_back(text);
  return "{" + join(parts) + "}";
}

std::string ExpressionWriter::value(Element element) const {
  const std::string_view kind = kind_of(element);
  const std::vector<Element> operands = children_of(element);
  if (kind == "const") {
    const std::string literal = element.attribute("name").value();
    if (literal.find_first_not_of("0123456789abcdefxzsh'") != std::string::npos ||
        literal.find('\'') == std::string::npos)
      throw CannotLower(element, "this constant");
    return replace_all(literal, "'s", "'");
  }
  if (kind == "initarray") return array_value(element);
  if (!slice_of(element).variable.empty()) return target(element);
  if (kind == "sel" || kind == "arraysel")
    return fmt::format("{{{}'({} >> ({}))}}", width(element), value(operands[0]), low_bit_of(element));
  if (kind == "funcref") {
    std::vector<std::string> arguments;
    for (const Element argument : operands) arguments.push_back(value(argument.first_child()));
    return fmt::format("{}({})", identifier_of(element), join(arguments));
  }
  const auto operation = operations.find(kind);
  if (operation == operations.end()) throw CannotLower(element, fmt::format("an expression of kind '{}'", kind));
  std::string text;
  for (const char letter : operation->second) {
    text += letter == 'W'                    ? std::to_string(width(element))
            : letter >= 'A' && letter <= 'C' ? value(operands.at(letter - 'A'))
                                             : std::string(1, letter);
  }
  return "{" + text + "}";
}

}  // namespace bitexact::formal
