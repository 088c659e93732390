// The tokens that a tree's nodes come from, for what only the text tells. Few designs need it, so it is read on demand.
#pragma once

#include "tb/dut/meaning/source_text.hpp"

namespace bitexact::meaning {

class TreeText {
 public:
  TreeText(const Sources& sources, const SyntaxTree& tree, const std::set<fs::path>& module_files)
      : sources_(sources), tree_(tree), module_files_(module_files) {}

  [[nodiscard]] const SourceText& tokens() {
    if (text_) return *text_;
    const SourceText& text = text_.emplace(sources_, module_files_, false);
    for (int index = 0; index < text.size(); ++index) {
      const auto [entry, is_new] = indices_.try_emplace(text.spot_of(index), index);
      if (!is_new) entry->second = std::nullopt;
    }
    return text;
  }

  // None if several tokens have the node's place, as in a macro of several lines.
  [[nodiscard]] std::optional<int> token_of(const SyntaxNode& node) {
    std::ignore = tokens();
    const auto found = indices_.find(tree_.spot_of(node));
    return found == indices_.end() ? std::nullopt : found->second;
  }

 private:
  const Sources& sources_;
  const SyntaxTree& tree_;
  const std::set<fs::path>& module_files_;
  std::optional<SourceText> text_;
  std::map<Spot, std::optional<int>> indices_;
};

}  // namespace bitexact::meaning
