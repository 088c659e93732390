// Verilator's dump of an elaborated design, which is XML before 5.044 and JSON since, in one form.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tb/design/netlist.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

// Named as in the XML dump. An assignment's children are its value and then its target; a select's are what it selects
// from and then the index, which counts from 0 and may have been cut to the bits that the range needs. Every loop is a
// "loop", which repeats its children until a "looptest" among them fails.
struct SyntaxNode {
  std::string kind, name;
  std::string id, type, inner_type;  // A type's own id, the id of a value's type, and that of a type's element.
  std::string module;                // Of an instance. Of a port that is connected by position, the id of its variable.
  std::string direction;             // Of a variable or an instance's port: "input", "output", "inout" or "ref".
  std::string range;                 // Of a vector, as "7:0".
  std::string edge;                  // Of a sensitivity: "POS", "NEG" or another.
  std::string detail;                // Whatever else tells two nodes of a kind apart.
  std::string file;                  // A key of SyntaxTree::files.
  int line = 0, column = 0;          // The column counts in the preprocessed line.
  bool is_signed = false, is_parameter = false, is_local = false;
  std::vector<SyntaxNode> children;
  // A reference's variable, an instance's module or a port's variable in that module. Null if it is not known.
  const SyntaxNode* target = nullptr;

  template <class... Kinds>
  [[nodiscard]] bool is(const Kinds&... kinds) const {
    return ((kind == kinds) || ...);
  }
  [[nodiscard]] bool is_assignment() const { return is("assign", "assigndly", "contassign") && children.size() >= 2; }
  [[nodiscard]] bool is_select() const { return is("sel", "arraysel") && children.size() >= 2; }
  [[nodiscard]] bool is_reference() const { return is("varref", "varxref"); }

  // Calls visit(node) for this node and for all below it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(*this);
    for (const SyntaxNode& child : children) child.for_each(visit);
  }
  template <class Test>
  [[nodiscard]] bool contains(const Test& test) const {
    return test(*this) || std::ranges::any_of(children, [&](const SyntaxNode& child) { return child.contains(test); });
  }
};

using Spot = std::tuple<std::string, int, int>;  // File, line and column.

class SyntaxTree {
 public:
  // Resolves the types and the targets.
  SyntaxTree(SyntaxNode root_node, std::map<std::string, std::string> file_names);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree(SyntaxTree&&) = default;

  // Modules and interfaces, each before those that it instantiates.
  [[nodiscard]] std::vector<const SyntaxNode*> modules() const;
  [[nodiscard]] int type_index(const SyntaxNode& node) const;
  [[nodiscard]] const DataType& type_of(const SyntaxNode& node) const { return types[type_index(node)]; }
  // The declaration of the struct that the node's value is. Null for any other type.
  [[nodiscard]] const SyntaxNode* record_of(const SyntaxNode& node) const;
  [[nodiscard]] Spot spot_of(const SyntaxNode& node) const;
  [[nodiscard]] Place place_of(const SyntaxNode& node) const { return {std::get<0>(spot_of(node)), node.line}; }

  SyntaxNode root;
  std::map<std::string, std::string> files;
  std::vector<DataType> types;  // The first is unsupported.

 private:
  std::map<std::string, const SyntaxNode*> type_nodes_;
  std::map<std::string, int> type_indices_;
};

// A constant's value, if it has no x or z in it.
[[nodiscard]] std::optional<Wide> constant_of(const SyntaxNode& node, bool is_signed);
// The same, signed if it is written so.
[[nodiscard]] std::optional<Wide> constant_of(const SyntaxNode& node);
// Whether the node is a constant with that digit in it, such as 'x'.
[[nodiscard]] bool has_digit(const SyntaxNode& node, char digit);
// The declared range of an array or of an array of instances.
[[nodiscard]] std::optional<std::pair<int, int>> range_in(const SyntaxNode& node);
// The references, with their selects, that an assignment's target or an output port is made of.
[[nodiscard]] std::vector<const SyntaxNode*> parts_of(const SyntaxNode& target);
// What a select, or a select of a select, finally selects from.
[[nodiscard]] const SyntaxNode& base_of(const SyntaxNode& node);

// The kind of the nodes that Verilator calls so, in either dump and any version.
[[nodiscard]] std::string kind_named(const std::string& name);
[[nodiscard]] SyntaxTree read_xml_tree(const fs::path& file);
[[nodiscard]] SyntaxTree read_json_tree(const fs::path& file, const fs::path& meta_file);
// The modules and their declarations.
[[nodiscard]] Netlist netlist_of(const SyntaxTree& tree);

}  // namespace bitexact
