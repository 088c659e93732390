// The types and expressions of Verilator's XML dump, as plain Verilog.
#pragma once

#include <map>
#include <pugixml.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace bitexact::formal {

using Element = pugi::xml_node;

struct CannotLower : std::runtime_error {
  CannotLower(Element at, const std::string& what) : std::runtime_error(what), at(at) {}
  Element at;
};

[[nodiscard]] inline std::string_view kind_of(Element element) { return element.name(); }
[[nodiscard]] inline std::vector<Element> children_of(Element element) { return {element.begin(), element.end()}; }
// As an escaped identifier, with the path of a signal in another scope.
[[nodiscard]] std::string identifier_of(Element element, const char* attribute = "name");

// Every value is an unsigned vector. Verilator has made each extension explicit, so an operation in braces, which
// nothing around it can widen, has the right width.
class ExpressionWriter {
 public:
  explicit ExpressionWriter(Element type_table);

  // Of all elements together, for an array.
  [[nodiscard]] int width(Element element) const;
  [[nodiscard]] std::string value(Element element) const;
  // The left side of an assignment, or what a port is connected to.
  [[nodiscard]] std::string target(Element element) const;

 private:
  // Part of a variable.
  struct Slice {
    std::string variable, low;
  };

  [[nodiscard]] int type_width(Element type) const;
  [[nodiscard]] Slice slice_of(Element element) const;
  [[nodiscard]] std::string low_bit_of(Element select) const;
  [[nodiscard]] std::string array_value(Element element) const;

  std::map<std::string, Element> types_;
};

}  // namespace bitexact::formal
