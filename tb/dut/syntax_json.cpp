// Reads the dump of `verilator --json-only`.
#include <fstream>
#include <nlohmann/json.hpp>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {
namespace {

using Json = nlohmann::ordered_json;

std::string kind_of(const Json& object) {
  const std::string type = lower_case(object.value("type", ""));
  return type == "cell" ? "instance" : type == "genblock" ? "begin" : type;
}

SyntaxNode node_of(const Json& object) {
  const auto text = [&](const char* name) { return object.value(name, ""); };
  SyntaxNode node{.kind = kind_of(object),
                  .name = text("name"),
                  .id = text("addr"),
                  .type = text("dtypep"),
                  .inner_type = text(text("type") == "PARAMTYPEDTYPE" ? "dtypep" : "refDTypep"),
                  .module = text("modp"),
                  .direction = lower_case(text("direction")),
                  .range = text("range"),
                  .is_signed = object.value("signed", false),
                  .is_parameter = object.value("isParam", false),
                  .is_local = text("varType") == "LPARAM"};
  if (const auto place = split(text("loc"), ",:"); place.size() > 1) {
    node.file = place[0];
    node.line = std::stoi(place[1]);
  }
  for (const Json& member : object) {
    if (!member.is_array()) continue;
    for (const Json& child : member) {
      if (child.is_object()) node.children.push_back(node_of(child));
    }
  }
  return node;
}

}  // namespace

SyntaxTree read_json_tree(const fs::path& file, const fs::path& meta_file) {
  // Dropping the logic as it is read keeps a large design's dump out of memory.
  const auto keep = [](int depth, Json::parse_event_t event, Json& parsed) {
    return event != Json::parse_event_t::object_end || depth == 0 || is_declaration(kind_of(parsed));
  };
  try {
    SyntaxTree tree{node_of(Json::parse(std::ifstream(file), keep))};
    const Json meta = Json::parse(std::ifstream(meta_file));
    for (const auto& [id, entry] : meta.at("files").items()) tree.files[id] = entry.value("filename", "");
    return tree;
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("cannot read Verilator's dump: {}", error.what()), "delete the build cache");
  }
}

}  // namespace bitexact
