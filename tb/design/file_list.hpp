// The syntax of Verilator's file lists: words, and which options take a value.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tb/support/error.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

struct ListWord {
  std::string text;
  Place place;
};

// A file, or an option with its value.
struct Argument {
  ListWord word;
  std::string option;  // Of an option: `word`, with one dash where it has two. Empty for a file.
  std::vector<ListWord> values;
};

// Splits as Verilator does: at blanks, with double quotes, \ escapes, '"strings"' and //, /* */ and # comments. Beyond
// that, a line that is one path with blanks needs no quotes, and the /* of a glob opens no comment.
[[nodiscard]] std::vector<ListWord> words_of_list(std::string_view text, const fs::path& list);

[[nodiscard]] std::vector<Argument> arguments_of(const std::vector<ListWord>& words);

// The option says what Verilator writes or how that is built, which the harness decides for itself.
[[nodiscard]] bool concerns_own_build(std::string_view option);
// The option tunes a model for speed or makes lint fatal. A list's is dropped; one in `verilator_args` is meant for us.
[[nodiscard]] bool tunes_own_build(std::string_view option);

// The text with $NAME, ${NAME} and $(NAME) replaced from the environment.
[[nodiscard]] std::string with_variables(const ListWord& word);

}  // namespace bitexact
