#include "tb/dut/open_variables.hpp"

#include <set>

#include "tb/dut/elaborate.hpp"
#include "tb/dut/wrapper.hpp"

namespace bitexact {

// A wildcard would also take in the genvars, which Verilator 5.006 then lists but does not declare. They are told from
// variables by the fact that nothing in the elaborated tree refers to them.
std::string open_variables_config(Sources sources) {
  constexpr std::size_t most_names = 4000;  // Verilator compares each variable with each of them.
  const SyntaxTree tree = syntax_tree_of(sources);
  std::set<const SyntaxNode*> used;
  std::set<std::string> used_by_path;
  tree.root.for_each([&](const SyntaxNode& node) {
    if (node.is("varref")) used.insert(node.target);
    if (node.is("varxref")) used_by_path.insert(node.name);
  });
  std::set<std::pair<std::string, std::string>> wanted, refused;
  for (const SyntaxNode* module : tree.modules()) {
    const std::string name = module->name.substr(0, module->name.find("__"));  // Without its parameters.
    module->for_each([&](const SyntaxNode& node) {
      if (!node.is("var") || !is_identifier(name) || !is_identifier(node.name)) return;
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

}  // namespace bitexact
