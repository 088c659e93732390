// What each name means in each instance of a module.
#pragma once

#include <deque>
#include <map>

#include "tb/dut/syntax_tree.hpp"
#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// An instance, a package, a named block or one call of a function.
struct NameScope {
  std::string path;
  NameScope* parent = nullptr;
  std::map<std::string, int> variables;
  std::map<std::string, NameScope*> children;  // An interface port is one too.
  std::map<std::string, const SyntaxNode*> functions;
};

// Adds the variables to the flat design as their scopes are opened.
class NameScopes {
 public:
  NameScopes(const SyntaxTree& tree, const fs::path& wrapper_file, FlatDesign& flat);

  // Declares what the node holds, and opens the scopes in it. An empty name gives a scope that no path leads to.
  NameScope& open(const SyntaxNode& node, const std::string& name, NameScope* parent);

  // The variable that a reference names, or -1.
  [[nodiscard]] int variable_of(const SyntaxNode& reference, NameScope& scope) const;
  // Follows a dotted path from the nearest scope that has its first name. Null if it leads nowhere.
  [[nodiscard]] static NameScope* follow(const std::string& path, NameScope& scope);
  // The function or task that a call names, and the scope that declares it. Nulls if there is none.
  [[nodiscard]] std::pair<const SyntaxNode*, NameScope*> function_of(const SyntaxNode& call, NameScope& scope) const;
  [[nodiscard]] Origin origin_of(const SyntaxNode& node) const;

  std::vector<std::pair<const SyntaxNode*, NameScope*>> packages;

 private:
  void declare(const SyntaxNode& holder, NameScope& scope);
  void add_variable(const SyntaxNode& node, NameScope& scope);

  const SyntaxTree& tree_;
  FlatDesign& flat_;
  std::map<std::string, int> files_;
  std::deque<NameScope> scopes_;
};

}  // namespace bitexact
