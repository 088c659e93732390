#include "tb/manual/shown_output.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace bitexact::manual {
namespace {

using Passage = std::span<const std::string>;

constexpr std::array timed_labels{"speed", "time"};
constexpr std::array tallied_labels{"raw sums", "outputs", "saturated", "before clip", "cases", "long run", "coverage"};

bool is_elision(const std::string& line) { return trim(line) == "..."; }

// The rest of a long line of a report, which stands under its text.
bool is_continuation(const std::string& line) { return line.starts_with("        "); }

// What stands before the first colon or wide gap.
std::string label_of(const std::string& line) {
  const std::string_view text = trim(line);
  return std::string(text.substr(0, std::min(text.find(':'), text.find("  "))));
}

bool has_label(const std::string& line, std::span<const char* const> labels) {
  return line.starts_with("  ") && std::ranges::count(labels, label_of(line)) > 0;
}

std::vector<std::string> compared_words(const std::string& line) {
  if (has_label(line, timed_labels)) return {label_of(line)};
  std::vector<std::string> words = split(line);
  if (!has_label(line, tallied_labels)) return words;
  for (std::string& word : words) {
    const bool is_number = word.find_first_not_of("-0123456789,") == std::string::npos;
    if (is_number && word.find_first_of("123456789") != std::string::npos) word = "some";
  }
  return words;
}

bool matches(Passage shown, Passage printed) {
  while (!shown.empty() && !is_elision(shown.front())) {
    if (printed.empty() || compared_words(shown.front()) != compared_words(printed.front())) return false;
    shown = shown.subspan(1);
    printed = printed.subspan(1);
  }
  if (shown.empty()) return printed.empty();
  for (std::size_t skipped = 0; skipped <= printed.size(); ++skipped) {
    if (matches(shown.subspan(1), printed.subspan(skipped))) return true;
  }
  return false;
}

Passage::iterator find_label(Passage::iterator from, Passage::iterator to, const std::string& line) {
  return std::find_if(from, to, [&](const std::string& other) { return label_of(other) == label_of(line); });
}

}  // namespace

bool is_shown_rightly(const Lines& shown, const Lines& printed) { return matches(shown, printed); }

std::optional<Lines> shown_anew(const Lines& shown, const Lines& printed) {
  const Passage old = shown, fresh = printed;
  Lines result;
  auto from = fresh.begin();
  for (auto first = old.begin();;) {
    const auto mark = std::find_if(first, old.end(), is_elision);
    if (first != mark || old.empty()) {
      if (first != old.begin()) from = find_label(from, fresh.end(), *first);
      if (first != old.begin() && from == fresh.end()) return std::nullopt;
      auto to = fresh.end();
      if (mark != old.end()) {
        auto last = mark - 1;
        while (last != first && is_continuation(*last)) --last;
        to = find_label(from, fresh.end(), *last);
        if (to == fresh.end()) return std::nullopt;
        to = std::find_if_not(to + 1, fresh.end(), is_continuation);
      }
      for (; from != to; ++from) {
        const auto kept = has_label(*from, timed_labels) ? find_label(first, mark, *from) : mark;
        result.push_back(kept == mark ? *from : *kept);
      }
    }
    if (mark == old.end()) return result;
    result.push_back(*mark);
    first = mark + 1;
  }
}

}  // namespace bitexact::manual
