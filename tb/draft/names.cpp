#include "tb/draft/names.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "tb/support/text.hpp"

namespace bitexact {

// "s_axis_TVALID", "io_inValid" and "nRst" fall apart at underscores and where a capital follows a small letter.
NameWords words_in(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && std::isupper(static_cast<unsigned char>(name[i])) != 0 &&
        std::islower(static_cast<unsigned char>(name[i - 1])) != 0) {
      spaced += '_';
    }
    spaced += name[i];
  }
  NameWords words = split(lower_case(spaced), "_.");
  // Chisel writes io_, and Vitis HLS ap_.
  std::erase_if(words,
                [](const std::string& word) { return word == "i" || word == "o" || word == "io" || word == "ap"; });
  // FINN runs the side and the role together.
  if (!words.empty() && std::ranges::count(split("ivld irdy idat ilast ovld ordy odat olast"), words.back()) > 0) {
    const std::string word = std::exchange(words.back(), words.back().front() == 'i' ? "in" : "out");
    words.push_back(word.substr(1));
  }
  return words;
}

bool among(const std::string& word, std::string_view list) {
  const NameWords known = split(list);
  const std::string unnumbered = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return std::ranges::count(known, word) + std::ranges::count(known, unnumbered) > 0;
}

bool has_word(const NameWords& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return among(word, list); });
}

bool take_word(NameWords& words, std::string_view list) {
  return std::erase_if(words, [&](const std::string& word) { return among(word, list); }) > 0;
}

}  // namespace bitexact
