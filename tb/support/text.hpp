// Small helpers for the text that users read.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "golden/wide.hpp"

template <>
struct fmt::formatter<bitexact::Wide> : fmt::formatter<std::string_view> {
  auto format(const bitexact::Wide& value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(value.str(), context);
  }
};

namespace bitexact {

namespace fs = std::filesystem;

template <class Words>
[[nodiscard]] std::string join(const Words& words, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& word : words) {
    text += first ? "" : separator;
    text += word;
    first = false;
  }
  return text;
}

// "a", "a and b", "a, b and c". There must be a word.
[[nodiscard]] std::string join_with_and(std::vector<std::string> words);
// The pieces between any of the separators, without empty ones.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\r\n");
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
// A letter, a digit or an underscore: what names are made of.
[[nodiscard]] bool is_word_letter(char letter);
[[nodiscard]] std::string replace_all(std::string text, std::string_view from, std::string_view to);
// 1234567 as "1,234,567".
[[nodiscard]] std::string grouped(std::uint64_t count);
// "1 case", "2 cases".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
// One word of a shell command, quoted only if it has to be.
[[nodiscard]] std::string shell_word(std::string_view word);
// Relative to the working folder if the path is below it.
[[nodiscard]] std::string shown(const fs::path& path);
// How many letters must be added, removed or replaced to turn one word into the other.
[[nodiscard]] std::size_t edit_distance(std::string_view a, std::string_view b);
// The candidate that is fewest edits away from `word`; empty if there is none.
[[nodiscard]] std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace bitexact
