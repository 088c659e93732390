// Reads the dump of `verilator --json-only`.
#include <fstream>
#include <nlohmann/json.hpp>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {
namespace {

using Json = nlohmann::ordered_json;

// An array's items come in the order in which they were made, and `list` has the ids of only the lowest few, as in
// "[0]=(Q) [1]=(R) ...". If they run neither up nor down, they get a kind that nothing takes for an item.
void order_items(std::vector<SyntaxNode>& items, const std::string& list) {
  const auto is_in_order = [&] {
    std::size_t index = 0;
    for (const std::string& entry : split(list, " .")) {
      if (index == items.size() || !entry.ends_with("=" + items[index++].id)) return false;
    }
    return true;
  };
  if (is_in_order()) return;
  std::ranges::reverse(items);
  if (is_in_order()) return;
  for (SyntaxNode& item : items) item.kind = "unordered" + item.kind;
}

// The node's children are the last of those `finished`, and are taken from there.
SyntaxNode node_of(const Json& object, std::vector<SyntaxNode>& finished) {
  // One key may hold a text in one kind of node and a flag in another: a pullup's direction is a flag.
  const auto text = [&](const char* name) -> std::string {
    const auto value = object.find(name);
    if (value == object.end()) return "";
    return value->is_string() ? value->get<std::string>() : value->dump();
  };
  SyntaxNode node{.kind = kind_named(lower_case(text("type"))),
                  .name = text("name"),
                  .id = text("addr"),
                  .type = text("dtypep"),
                  .inner_type = text(text("type") == "PARAMTYPEDTYPE" ? "dtypep" : "refDTypep"),
                  .module = text("modp") + text("modVarp"),
                  .direction = text("direction") == "NONE" ? "" : lower_case(text("direction")),
                  .range = text("range"),
                  .edge = text("edgeType"),
                  .detail = text("dotted") + text("kwd") + text("varType"),
                  .is_signed = object.value("signed", false),
                  .is_parameter = object.value("isParam", false),
                  .is_local = text("varType") == "LPARAM"};
  if (const auto place = split(text("loc"), ",:"); place.size() > 2) {
    node.file = place[0];
    node.line = std::stoi(place[1]);
    node.column = std::stoi(place[2]);
  }
  std::size_t first_child = finished.size();
  for (const auto& [role, member] : object.items()) {
    if (!member.is_array()) continue;
    for (const Json& index : member) {
      if (!index.is_number()) continue;
      first_child = std::min(first_child, index.get<std::size_t>());
      node.children.push_back(std::move(finished.at(index.get<std::size_t>())));
      if (role == "elsesp") node.children.back().detail += "else";
    }
  }
  finished.resize(first_child);
  if (node.is("initarray")) order_items(node.children, text("initList"));
  return node;
}

// A type is unsigned unless the dump says otherwise, so a dump that never does would be misread without a word.
void expect_signs(const SyntaxNode& root, const fs::path& file) {
  const auto needs_signs = [](const SyntaxNode& node) { return node.is("muls", "divs", "moddivs"); };
  if (!root.contains(needs_signs) || root.contains([](const SyntaxNode& node) { return node.is_signed; })) return;
  throw InputError({file}, "this Verilator's dump does not say which types are signed",
                   "use a release of Verilator from 5.006 to 5.052");
}

}  // namespace

SyntaxTree read_json_tree(const fs::path& file, const fs::path& meta_file) {
  // Each object becomes a node as soon as it ends, and leaves only its index behind, so that a large design's dump is
  // never in memory.
  std::vector<SyntaxNode> finished;
  const auto convert = [&](int, Json::parse_event_t event, Json& parsed) {
    if (event != Json::parse_event_t::object_end) return true;
    SyntaxNode node = node_of(parsed, finished);
    parsed = finished.size();
    finished.push_back(std::move(node));
    return true;
  };
  try {
    const Json root = Json::parse(std::ifstream(file), convert);
    expect_signs(finished.at(root.get<std::size_t>()), file);
    std::map<std::string, std::string> files;
    const Json meta = Json::parse(std::ifstream(meta_file));
    for (const auto& [id, entry] : meta.at("files").items()) files[id] = entry.value("filename", "");
    return {std::move(finished.at(root.get<std::size_t>())), std::move(files)};
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("cannot read Verilator's dump: {}", error.what()),
                     "check that the cache's disk has space, and run again");
  }
}

}  // namespace bitexact
