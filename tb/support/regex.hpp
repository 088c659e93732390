// Regular expressions, in ECMAScript's syntax. <regex> takes seconds to compile, so only regex.cpp includes it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitexact {

// Matching recurses for each letter that a repeat takes, so callers bound the length of their texts.
class Regex {
 public:
  // All that matched, and then each group. One that took no part is empty.
  using Groups = std::vector<std::string>;
  enum class Case { exact, any };

  explicit Regex(const std::string& pattern, Case letters = Case::exact);

  // Of the whole text.
  [[nodiscard]] std::optional<Groups> match(std::string_view text) const;
  // The first match in the text, and all of them.
  [[nodiscard]] std::optional<Groups> search(std::string_view text) const;
  [[nodiscard]] std::vector<Groups> search_all(std::string_view text) const;
  // The text with each match replaced. In `replacement`, $1 is the first group and $$ a dollar.
  [[nodiscard]] std::string replace(std::string_view text, const std::string& replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace bitexact
