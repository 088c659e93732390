// Which variables a block of statements, or a call, reads and writes.
#pragma once

#include <set>

#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

enum class Use { none, read, write };

// What a block does first with a variable, in the order of its text.
[[nodiscard]] Use first_use(const SyntaxNode& node, const SyntaxNode* variable);
// Whether any logic below `node`, other than those blocks, names the variable.
[[nodiscard]] bool is_used_outside(const SyntaxNode& node, const SyntaxNode* variable,
                                   const std::set<const SyntaxNode*>& blocks);
// The arguments of a call that the task gives a value.
[[nodiscard]] std::vector<const SyntaxNode*> outputs_of(const SyntaxNode& call, const SyntaxNode& task);

}  // namespace bitexact
