// The tokens of a formula's text, for its parser.
#pragma once

#include "tb/formula/parser.hpp"

namespace bitexact {

// A line ends at a line break, unless that is inside brackets. The text and the parameters must outlive it.
class FormulaScanner {
 protected:
  FormulaScanner(std::string_view text, const Parameters& parameters) : text_(text), parameters_(parameters) {}

  // Both throw FormulaError: about the characters from `from` up to `to`, and about the next token.
  [[noreturn]] static void refuse(std::size_t from, std::size_t to, const std::string& cause, std::string mend);
  [[noreturn]] void refuse_token(std::string_view expected);

  // Comments too.
  void skip_space(bool past_lines);
  // Where the next token starts.
  std::size_t start();
  // Takes the symbol if it is next.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  // A name or a number, with any $NAME in it replaced. Empty if there is none.
  std::string word();
  // The text from `from` to the end of the last token, on one line and without comments.
  [[nodiscard]] std::string excerpt(std::size_t from) const;

  std::string_view text_;
  std::size_t at_ = 0, end_ = 0;  // Where the next token may start, and where the last one ended.
  int brackets_ = 0;              // That are open.

 private:
  const Parameters& parameters_;
};

}  // namespace bitexact
