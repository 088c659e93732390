// A design's sources after Verilator's preprocessor, as tokens that can be edited. The text keeps its `line directives,
// so what is built from it still names the user's files and lines.
#pragma once

#include <set>

#include "tb/design/sources.hpp"
#include "tb/dut/syntax_tree.hpp"

namespace bitexact {

struct Token {
  enum class Kind { name, number, text, symbol, comment };
  Kind kind = Kind::symbol;
  std::string_view text;
  int file = 0, line = 0, column = 0;
  bool is_older = false;  // A `begin_keywords directive makes it Verilog.

  template <class... Texts>
  [[nodiscard]] bool is(const Texts&... texts) const {
    return ((text == texts) || ...);
  }
  [[nodiscard]] bool opens() const { return is("(", "[", "{"); }
  [[nodiscard]] bool closes() const { return is(")", "]", "}"); }
};

class SourceText {
 public:
  // `module_files` are read too if the sources do not name them: Verilator found those by a module's name.
  SourceText(const Sources& sources, const std::set<fs::path>& module_files, bool keep_comments);
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;

  // Verilator's own comments are among the tokens. Past either end there is an empty one.
  [[nodiscard]] const Token& operator[](int index) const;
  [[nodiscard]] int size() const { return static_cast<int>(tokens_.size()); }
  [[nodiscard]] Spot spot_of(int index) const;
  [[nodiscard]] std::set<fs::path> files() const { return {files_.begin() + 1, files_.end()}; }
  // Whether a `struct` or `union` there lacks the word `packed`.
  [[nodiscard]] bool is_unpacked(const Spot& keyword) const { return unpacked_.contains(keyword); }
  // The other bracket of a pair. Any other token is its own partner.
  [[nodiscard]] int partner(int index) const;
  // The first token from `first` on, outside any brackets, that passes the test. Else the bracket that closes the list.
  template <class Test>
  [[nodiscard]] int find_on_level(int first, Test test) const {
    int index = first;
    while (index < size() && !(*this)[index].closes() && !test((*this)[index])) index = partner(index) + 1;
    return index;
  }
  // From one token to another, both included, on one line and without the edits.
  [[nodiscard]] std::string between(int first, int last) const;

  // Of two wraps that start or end at one token, the longer is the outer.
  void wrap(int first, int last, std::string before, std::string after);
  void replace(int index, std::string text);
  // Takes back the wraps that reach over a line. False if there were none.
  bool unwrap(const std::string& file, int line);
  [[nodiscard]] bool is_edited() const { return !wraps_.empty() || !replacements_.empty(); }

  // Writes the edited text, and gives the sources with that one file in place of their Verilog.
  [[nodiscard]] Sources save(const fs::path& path) const;

 private:
  struct Wrap {
    int first = 0, last = 0;
    std::string before, after;
  };

  void read(const std::vector<fs::path>& more_files, bool keep_comments);
  void split_into_tokens();
  [[nodiscard]] std::string spelling(int index) const;

  Sources sources_;
  std::string text_;
  std::vector<std::string> files_;
  std::vector<Token> tokens_;
  std::vector<int> partners_;
  std::set<Spot> unpacked_;
  std::vector<Wrap> wraps_;
  std::map<int, std::string> replacements_;
};

// The token that `text` starts with.
[[nodiscard]] Token first_token(std::string_view text);

}  // namespace bitexact
