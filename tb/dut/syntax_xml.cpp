// Reads the dump of `verilator --xml-only`.
#include <pugixml.hpp>
#include <utility>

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

// The dump has a block for each part of a loop that is there: what prepares the test, the test, the body and the step.
// Before 5.042 the loop is a "while", whose test is the one part that is a bare expression.
void flatten_loop(SyntaxNode& loop) {
  const auto is_test = [](const SyntaxNode& block) {
    if (block.children.size() != 1) return false;
    const SyntaxNode& only = block.children.front();
    return !only.type.empty() && !only.is_assignment() && !only.is("var");
  };
  std::vector<SyntaxNode> blocks = std::exchange(loop.children, {});
  const auto test = loop.is("while") ? std::ranges::find_if(blocks, is_test) : blocks.end();
  for (auto block = blocks.begin(); block != blocks.end(); ++block) {
    if (block != test) {
      std::ranges::move(block->children, std::back_inserter(loop.children));
      continue;
    }
    const SyntaxNode& condition = block->children.front();
    SyntaxNode holder{.kind = "looptest", .file = condition.file, .line = condition.line, .column = condition.column};
    holder.children = std::move(block->children);
    loop.children.push_back(std::move(holder));
  }
  loop.kind = "loop";
}

SyntaxNode node_of(const pugi::xml_node& element) {
  const auto text = [&](const char* name) -> std::string { return element.attribute(name).value(); };
  SyntaxNode node{.kind = kind_named(element.name()),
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
  if (node.is("while", "loop")) flatten_loop(node);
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
