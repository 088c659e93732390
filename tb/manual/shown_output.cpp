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

// Past the line of `printed` that has the label of the passage's last one, and past its continuations.
std::optional<Passage::iterator> end_of_passage(Passage passage, Passage printed) {
  while (passage.size() > 1 && is_continuation(passage.back())) passage = passage.first(passage.size() - 1);
  const auto last = find_label(printed.begin(), printed.end(), passage.back());
  if (last == printed.end()) return std::nullopt;
  return std::find_if_not(last + 1, printed.end(), is_continuation);
}

std::string with_shown_time(const std::string& printed, Passage shown) {
  if (!has_label(printed, timed_labels)) return printed;
  const auto kept = find_label(shown.begin(), shown.end(), printed);
  return kept == shown.end() ? printed : *kept;
}

}  // namespace

bool is_shown_rightly(const Lines& shown, const Lines& printed) { return matches(shown, printed); }

// The elisions cut what is shown into passages. The first starts where the output does and the last ends there. Every
// other end of a passage is looked for by its label, after the passage before.
std::optional<Lines> shown_anew(const Lines& shown, const Lines& printed) {
  if (shown.empty()) return printed;
  const Passage old = shown;
  const Passage fresh = printed;
  Lines result;
  auto from = fresh.begin();
  for (auto first = old.begin();;) {
    const auto mark = std::find_if(first, old.end(), is_elision);
    const Passage passage(first, mark);
    if (!passage.empty()) {
      if (first != old.begin()) {
        from = find_label(from, fresh.end(), passage.front());
        if (from == fresh.end()) return std::nullopt;
      }
      const auto to = mark == old.end() ? fresh.end() : end_of_passage(passage, Passage(from, fresh.end()));
      if (!to) return std::nullopt;
      for (; from != *to; ++from) result.push_back(with_shown_time(*from, passage));
    }
    if (mark == old.end()) return result;
    result.push_back(*mark);
    first = mark + 1;
  }
}

}  // namespace bitexact::manual
