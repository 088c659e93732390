#include "tb/support/regex.hpp"

#include <regex>

namespace bitexact {

struct Regex::Compiled {
  std::regex regex;
};

Regex::Regex(const std::string& pattern, Case letters) {
  const auto flags = letters == Case::any ? std::regex::ECMAScript | std::regex::icase : std::regex::ECMAScript;
  compiled_ = std::make_shared<const Compiled>(Compiled{.regex = std::regex(pattern, flags)});
}

std::optional<Regex::Groups> Regex::match(std::string_view text) const {
  std::cmatch found;
  if (!std::regex_match(text.data(), text.data() + text.size(), found, compiled_->regex)) return std::nullopt;
  return Groups(found.begin(), found.end());
}

std::optional<Regex::Groups> Regex::search(std::string_view text) const {
  std::cmatch found;
  if (!std::regex_search(text.data(), text.data() + text.size(), found, compiled_->regex)) return std::nullopt;
  return Groups(found.begin(), found.end());
}

std::vector<Regex::Groups> Regex::search_all(std::string_view text) const {
  std::vector<Groups> all;
  std::cregex_iterator found(text.data(), text.data() + text.size(), compiled_->regex);
  for (; found != std::cregex_iterator(); ++found) all.emplace_back(found->begin(), found->end());
  return all;
}

std::string Regex::replace(std::string_view text, const std::string& replacement) const {
  std::string replaced;
  std::regex_replace(std::back_inserter(replaced), text.data(), text.data() + text.size(), compiled_->regex,
                     replacement);
  return replaced;
}

}  // namespace bitexact
