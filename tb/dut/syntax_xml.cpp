// Reads the dump of `verilator --xml-only`.
#include <pugixml.hpp>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {
namespace {

// An instance names its module as Verilator spells it inside, with __02e for the dot of an escaped name.
std::string decoded(std::string name) {
  constexpr std::string_view mark = "__0";
  for (std::size_t at = name.find(mark); at != std::string::npos; at = name.find(mark, at + 1)) {
    const std::string digits = name.substr(at + mark.size(), 2);
    if (digits.size() == 2 && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos)
      name.replace(at, mark.size() + 2, 1, static_cast<char>(std::stoi(digits, nullptr, 16)));
  }
  return name;
}

SyntaxNode node_of(const pugi::xml_node& element) {
  const auto text = [&](const char* name) -> std::string { return element.attribute(name).value(); };
  SyntaxNode node{.kind = element.name(),
                  .name = text("name"),
                  .id = text("id") + text("pinIndex"),
                  .type = text("dtype_id"),
                  .inner_type = text("sub_dtype_id"),
                  .module = decoded(text("defName")) + text("portIndex"),
                  .direction = text("dir"),
                  .range = text("left").empty() ? "" : text("left") + ":" + text("right"),
                  .edge = text("edgeType"),
                  .detail = text("dotted"),
                  .is_signed = text("signed") == "true",
                  .is_parameter = text("param") == "true" || text("localparam") == "true",
                  .is_local = text("localparam") == "true"};
  if (const auto place = split(text("loc"), ","); place.size() > 2) {
    node.file = place[0];
    node.line = std::stoi(place[1]);
    node.column = std::stoi(place[2]);
  }
  for (const pugi::xml_node& child : element.children()) node.children.push_back(node_of(child));
  return node;
}

}  // namespace

SyntaxTree read_xml_tree(const fs::path& file) {
  pugi::xml_document document;
  if (const auto parsed = document.load_file(file.c_str()); !parsed) {
    throw InputError({file}, fmt::format("cannot read Verilator's dump: {}", parsed.description()),
                     "check that the cache's disk has space, and run again");
  }
  const pugi::xml_node top = document.child("verilator_xml");
  std::map<std::string, std::string> files;
  for (const pugi::xml_node& entry : top.child("files").children()) {
    files[entry.attribute("id").value()] = entry.attribute("filename").value();
  }
  return {node_of(top.child("netlist")), std::move(files)};
}

}  // namespace bitexact
