// Most of the variables in a large array are the inputs of its cells, and most of those only repeat a signal of the
// module above. A traced model would spend half of its build on them. So an input of a cell that every instance
// connects to a variable, or to a part of one, is not listed; and if it is always a whole variable, it is not traced
// either.
#include "tb/dut/visible_variables.hpp"

#include "tb/dut/elaborate.hpp"
#include "tb/dut/wrapper.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t fewest_cells = 200;  // The instances that make a module a cell.

// From the most that an input can add to the least.
enum class Connection { expression, part, whole };

Connection connection_of(const SyntaxNode& port) {
  if (port.children.empty() || !base_of(port.children.front()).is_reference()) return Connection::expression;
  return port.children.front().is_reference() ? Connection::whole : Connection::part;
}

// By the place of its declaration, which all the variants of a module share.
std::map<Spot, Connection> inputs_of_cells(const SyntaxTree& tree) {
  struct Uses {
    std::uint64_t count = 0;
    Connection connection = Connection::whole;
  };
  std::map<const SyntaxNode*, std::uint64_t> instances{{tree.modules().front(), 1}};
  std::map<Spot, Uses> inputs;
  for (const SyntaxNode* module : tree.modules()) {
    module->for_each([&](const SyntaxNode& node) {
      if (!node.is("instance") || node.target == nullptr) return;
      const auto [left, right] = range_in(node).value_or(std::pair(0, 0));
      const std::uint64_t count = instances[module] * (std::abs(left - right) + 1);
      instances[node.target] += count;
      for (const SyntaxNode& port : node.children) {
        if (port.target == nullptr || port.direction != "input") continue;
        Uses& uses = inputs[tree.spot_of(*port.target)];
        uses.count += count;
        uses.connection = std::min(uses.connection, connection_of(port));
      }
    });
  }
  std::map<Spot, Connection> connections;
  for (const auto& [spot, uses] : inputs) {
    if (uses.count >= fewest_cells) connections[spot] = uses.connection;
  }
  return connections;
}

// A wildcard would also take in the genvars, which Verilator 5.006 then lists but does not declare. They are told from
// variables by the fact that nothing in the elaborated tree refers to them.
std::string listing_config(const SyntaxTree& tree, const std::set<Spot>& unlisted) {
  constexpr std::size_t most_names = 4000;  // Verilator compares each variable with each of them.
  std::set<const SyntaxNode*> used;
  std::set<std::string> used_by_path;
  tree.root.for_each([&](const SyntaxNode& node) {
    if (node.is("varref")) used.insert(node.target);
    if (node.is("varxref")) used_by_path.insert(node.name);
  });
  std::set<std::pair<std::string, std::string>> wanted;
  std::set<std::pair<std::string, std::string>> refused;
  for (const SyntaxNode* module : tree.modules()) {
    const std::string name = module->name.substr(0, module->name.find("__"));  // Without its parameters.
    module->for_each([&](const SyntaxNode& node) {
      if (!node.is("var") || !is_identifier(name) || !is_identifier(node.name)) return;
      if (unlisted.contains(tree.spot_of(node))) return;
      const DataType& type = tree.type_of(node);
      const bool may_be_genvar = type.bits == 32 && type.is_signed && node.direction.empty() && !used.contains(&node) &&
                                 !(module->is("iface") && used_by_path.contains(node.name));
      const bool is_wanted = type.kind != DataType::Kind::unsupported && !node.is_parameter && !may_be_genvar;
      (is_wanted ? wanted : refused).emplace(name, node.name);
    });
  }
  std::erase_if(wanted, [&](const auto& variable) { return refused.contains(variable); });
  if (wanted.size() > most_names) wanted.clear();
  wanted.emplace(wrapper_module, "bx_*");
  std::string text = "`verilator_config\n";
  for (const auto& [module, variable] : wanted)
    text += fmt::format("public_flat_rd -module \"{}\" -var \"{}\"\n", module, variable);
  return text;
}

}  // namespace

VisibleVariables visible_variables(Sources sources) {
  const SyntaxTree tree = syntax_tree_of(sources);
  VisibleVariables visible;
  std::set<Spot> unlisted;
  for (const auto& [spot, connection] : inputs_of_cells(tree)) {
    if (connection != Connection::expression) unlisted.insert(spot);
    if (connection == Connection::whole) visible.untraced.insert(spot);
  }
  visible.config = listing_config(tree, unlisted);
  return visible;
}

void leave_untraced(SourceText& text, const std::set<Spot>& names) {
  for (int index = 0; index < text.size() && !names.empty(); ++index) {
    if (text[index].kind == Token::Kind::name && names.contains(text.spot_of(index)))
      text.wrap(index, index, "/*verilator lint_save*/ /*verilator tracing_off*/ ", " /*verilator lint_restore*/");
  }
}

}  // namespace bitexact
