// A text's tokens without its comments, and just enough grammar to find where a statement ends.
#pragma once

#include <initializer_list>

#include "tb/dut/meaning/source_text.hpp"

namespace bitexact::formal {

// Ranges go from an index up to, and not including, another. Edits go to the text, and change nothing that is read.
class Tokens {
 public:
  explicit Tokens(SourceText& text);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  // Empty past either end.
  [[nodiscard]] std::string_view operator[](std::size_t index) const { return text_[place_of(index)].text; }
  [[nodiscard]] bool is(std::size_t index, std::initializer_list<std::string_view> words) const;
  [[nodiscard]] std::string comments_before(std::size_t index) const;
  // On one line.
  [[nodiscard]] std::string copy(std::size_t from, std::size_t to) const;

  // Each of these gives the index that follows: one token, or a bracket with all that is in it; a statement.
  [[nodiscard]] std::size_t after_item(std::size_t index) const;
  [[nodiscard]] std::size_t after_statement(std::size_t index) const;

  void replace(std::size_t from, std::size_t to, const std::string& text);
  void wrap(std::size_t from, std::size_t to, std::string before, std::string after);

 private:
  [[nodiscard]] int place_of(std::size_t index) const { return index < size() ? places_[index] : text_.size(); }
  [[nodiscard]] std::size_t after_block(std::size_t index, std::initializer_list<std::string_view> openers,
                                        std::initializer_list<std::string_view> closers) const;
  [[nodiscard]] std::size_t after_label(std::size_t index) const;

  SourceText& text_;
  std::vector<int> places_;  // Of each token in the text.
};

}  // namespace bitexact::formal
