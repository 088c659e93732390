#include "tb/design/memory_image.hpp"

#include <algorithm>

#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_image_words = 1 << 20;

// Where the next word starts, past blanks and comments; the end of the text if there is none.
std::size_t next_word(std::string_view text, std::size_t at) {
  while (true) {
    at = std::min(text.find_first_not_of(" \t\r\n\f", at), text.size());
    const std::string_view opening = text.substr(at, 2);
    if (opening != "//" && opening != "/*") return at;
    const std::string_view closing = opening == "//" ? "\n" : "*/";
    at = std::min(text.find(closing, at + 2), text.size()) + closing.size();
  }
}

Place place_of_word(const fs::path& path, std::string_view text, std::size_t start, std::size_t end) {
  const std::size_t line_start = text.rfind('\n', start) + 1;
  return {.file = path,
          .line = static_cast<int>(std::ranges::count(text.substr(0, start), '\n')) + 1,
          .column = static_cast<int>(start - line_start) + 1,
          .length = static_cast<int>(end - start)};
}

}  // namespace

std::vector<Wide> read_memory_image(const Value& name, const Format& type, const fs::path& folder) {
  const fs::path path = folder / name.text();
  const std::string text = read_text(path, 64 * mebibyte, name.place);
  std::vector<std::optional<Wide>> words;
  std::size_t address = 0;
  for (std::size_t at = next_word(text, 0); at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \t\r\n\f/", at + 1), text.size());
    const auto refuse = [&](const std::string& cause, const std::string& mend) {
      throw InputError(place_of_word(path, text, at, end), cause, mend);
    };
    const bool is_address = text[at] == '@';
    const std::size_t first = at + (is_address ? 1 : 0);
    const std::optional<Wide> word = Wide::parse("0x" + replace_all(text.substr(first, end - first), "_", ""));
    if (!word) refuse("this is not a hexadecimal number", "write digits alone, with no 0x, no sign and no x or z");
    if ((is_address ? *word : Wide{address}) >= most_image_words)
      refuse(fmt::format("this is past the limit of {} values", most_image_words),
             "check a smaller instance of the design");
    if (is_address) {
      address = static_cast<std::size_t>(*word);
    } else {
      if (bit_length(*word) > type.bits)
        refuse("this is wider than " + type.name(), "give the input the type of the memory's words");
      words.resize(std::max(words.size(), address + 1));
      words[address++] = type.wrap(*word);
    }
    at = next_word(text, end);
  }
  std::vector<Wide> values;
  for (const std::optional<Wide>& word : words) {
    if (!word) name.refuse(fmt::format("'{}' has no value at address {}", name.text(), values.size()), "fill the gap");
    values.push_back(*word);
  }
  return values;
}

}  // namespace bitexact
