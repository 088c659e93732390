// The tokens that a tree's nodes come from, for what only the text tells. It is read when it is first asked for.
#pragma once

#include "tb/dut/meaning/source_text.hpp"

namespace bitexact::meaning {

class TreeText {
 public:
  TreeText(const Sources& sources, const SyntaxTree& tree, const std::set<fs::path>& module_files)
      : sources_(sources), tree_(tree), module_files_(module_files) {}

  [[nodiscard]] const SourceText& tokens();
  // None if several tokens have the node's place, as in a macro of several lines.
  [[nodiscard]] std::optional<int> token_of(const SyntaxNode& node);
  // The nearest word before a variable's name that says what is declared, such as `wire`. Else its statement's start.
  [[nodiscard]] std::optional<int> keyword_of(const SyntaxNode& variable);
  // The genvar of a generate loop, as it is spelt. Empty if that is not known.
  [[nodiscard]] std::string genvar_of(const SyntaxNode& loop);

 private:
  const Sources& sources_;
  const SyntaxTree& tree_;
  const std::set<fs::path>& module_files_;
  std::optional<SourceText> text_;
  std::map<std::string, std::vector<int>> by_file_;  // The tokens, by line and column.
};

// A generate loop is an empty block NAME at its `for`, and then a block NAME[VALUE] for each round. Gives that VALUE,
// or nothing if `block` is no round of `loop`.
[[nodiscard]] std::optional<Wide> round_of(const SyntaxNode* loop, const SyntaxNode& block);

}  // namespace bitexact::meaning
