// Preprocessed SystemVerilog as tokens that can be edited, with just enough grammar to find where a statement ends.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace bitexact::formal {

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // As it was read, whatever has replaced it. Empty past the end.
  [[nodiscard]] std::string_view operator[](std::size_t index) const;
  [[nodiscard]] bool is(std::size_t index, std::initializer_list<std::string_view> words) const;
  // The blanks and comments in front of a token.
  [[nodiscard]] std::string_view gap_before(std::size_t index) const;
  // The tokens of a range as they were read, on one line.
  [[nodiscard]] std::string copy(std::size_t from, std::size_t to) const;

  // Each of these gives the index that follows: one token, or a bracket with all that is in it; a statement.
  [[nodiscard]] std::size_t after_item(std::size_t index) const;
  [[nodiscard]] std::size_t after_statement(std::size_t index) const;

  // Gaps are never edited, so every token stays on its line.
  void replace(std::size_t index, std::string text);
  void replace(std::size_t from, std::size_t to, std::string_view text);
  // What is appended later comes first, as the end of an inner statement must.
  void append(std::size_t index, std::string_view text);
  [[nodiscard]] std::string text() const;

 private:
  struct Token {
    std::string_view gap, read;
    std::string written, appended;
  };

  [[nodiscard]] std::size_t after_block(std::size_t index, std::initializer_list<std::string_view> openers,
                                        std::initializer_list<std::string_view> closers) const;
  [[nodiscard]] std::size_t after_label(std::size_t index) const;

  std::vector<Token> tokens_;  // Views of the text, which must outlive them. The last is empty.
};

}  // namespace bitexact::formal
