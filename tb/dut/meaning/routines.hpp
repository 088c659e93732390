// Which function or task a call names, and whether it can write anything but its own variables.
#pragma once

#include "tb/dut/meaning/hierarchy.hpp"
#include "tb/dut/meaning/tree_text.hpp"

namespace bitexact::meaning {

class Routines {
 public:
  Routines(const SyntaxTree& tree, Hierarchy& hierarchy, TreeText& text);

  // Whether any routine of that name has an output, or a side effect on a variable.
  [[nodiscard]] bool may_write(const std::string& name);

  // If both are empty, it is not known.
  struct Callee {
    const SyntaxNode* routine = nullptr;  // One that is in sight of the call, or in a package.
    std::string path;                     // Or else the hierarchical name of the scope that has it.
  };
  // `scope` is the module or the generate block that the call stands in.
  [[nodiscard]] Callee callee_of(const SyntaxNode& call, const SyntaxNode& scope);
  // The module, the package or the generate block that a routine or a generate block stands in.
  [[nodiscard]] const SyntaxNode* scope_around(const SyntaxNode& node) const;

 private:
  struct Namesakes {
    std::set<Spot> declarations;  // Each may be elaborated many times.
    std::vector<const SyntaxNode*> all;
    std::map<std::string, const SyntaxNode*> by_package;
    std::optional<bool> may_write;
  };

  void index(const SyntaxTree& tree, const SyntaxNode& scope);
  [[nodiscard]] bool writes_beyond_itself(const SyntaxNode& routine);
  [[nodiscard]] std::string qualifier_of(const SyntaxNode& call);

  Hierarchy& hierarchy_;
  TreeText& text_;
  std::map<std::string, Namesakes> by_name_;
  std::map<const SyntaxNode*, const SyntaxNode*> scopes_around_;
};

[[nodiscard]] inline bool is_call(const SyntaxNode& node) { return node.is("funcref", "taskref"); }
struct Argument {
  const SyntaxNode* formal = nullptr;
  const SyntaxNode* actual = nullptr;  // Null if the call leaves it out.
};
[[nodiscard]] std::vector<Argument> arguments_in(const SyntaxNode& call, const SyntaxNode& routine);
// The arguments of a call that the routine gives a value.
[[nodiscard]] std::vector<const SyntaxNode*> outputs_of(const SyntaxNode& call, const SyntaxNode& routine);

}  // namespace bitexact::meaning
