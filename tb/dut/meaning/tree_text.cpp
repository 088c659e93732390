#include "tb/dut/meaning/tree_text.hpp"

namespace bitexact::meaning {
namespace {

auto position_in(const SourceText& text) {
  return [&text](int index) { return std::pair(text[index].line, text[index].column); };
}

}  // namespace

const SourceText& TreeText::tokens() {
  if (text_) return *text_;
  const SourceText& text = text_.emplace(sources_, module_files_, false);
  std::vector<int>* indices = nullptr;
  for (int index = 0; index < text.size(); ++index) {
    if (indices == nullptr || text[index].file != text[index - 1].file)
      indices = &by_file_[std::get<0>(text.spot_of(index))];
    indices->push_back(index);
  }
  for (auto& [file, of_file] : by_file_) std::ranges::sort(of_file, {}, position_in(text));
  return text;
}

std::optional<int> TreeText::token_of(const SyntaxNode& node) {
  const SourceText& text = tokens();
  const auto [file, line, column] = tree_.spot_of(node);
  const auto found = std::ranges::equal_range(by_file_[file], std::pair(line, column), {}, position_in(text));
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

std::optional<int> TreeText::keyword_of(const SyntaxNode& variable) {
  const std::optional<int> name = token_of(variable);
  if (!name) return std::nullopt;
  const SourceText& text = tokens();
  int index = *name - 1;
  while (index > 0 && !text[index].opens() &&
         !text[index].is("wire", "tri", "tri0", "tri1", "wand", "wor", "triand", "trior", "input", "output", "inout",
                         "reg", "var", ";", "begin", "end"))
    index = text.partner(index) - 1;
  return index;
}

std::string TreeText::genvar_of(const SyntaxNode& loop) {
  const std::optional<int> keyword = token_of(loop);
  const SourceText& text = tokens();
  if (!keyword || !text[*keyword].is("for")) return {};
  const int name = *keyword + (text[*keyword + 2].is("genvar") ? 3 : 2);
  return text.between(name, name);
}

std::optional<Wide> round_of(const SyntaxNode* loop, const SyntaxNode& block) {
  if (loop == nullptr || !block.is("begin") || !block.name.starts_with(loop->name + "[")) return std::nullopt;
  return Wide::parse(split(block.name, "[]").back());
}

}  // namespace bitexact::meaning
