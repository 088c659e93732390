// The declarations in Verilator's dump of an elaborated design, which is XML before 5.022 and JSON since.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tb/design/netlist.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

// Named as in the XML dump.
struct SyntaxNode {
  std::string kind, name;
  std::string id, type, inner_type;  // A type's own id, the id of a value's type, and that of a type's element.
  std::string module;                // Of an instance.
  std::string direction;
  std::string range;  // Of a vector, as "7:0".
  std::string file;   // A key of SyntaxTree::files.
  int line = 0;
  bool is_signed = false, is_parameter = false, is_local = false;
  std::vector<SyntaxNode> children;
};

struct SyntaxTree {
  SyntaxNode root;
  std::map<std::string, std::string> files;
};

// Whether nodes of this kind matter to a Netlist. The readers drop the others with all below them.
[[nodiscard]] bool is_declaration(std::string_view kind);
[[nodiscard]] SyntaxTree read_xml_tree(const fs::path& file);
[[nodiscard]] SyntaxTree read_json_tree(const fs::path& file, const fs::path& meta_file);
[[nodiscard]] Netlist netlist_of(const SyntaxTree& tree);

}  // namespace bitexact
