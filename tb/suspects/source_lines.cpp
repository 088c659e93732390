#include "tb/suspects/source_lines.hpp"

#include <sstream>

#include "tb/design/vhdl.hpp"
#include "tb/support/files.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_quote = 160, longest_place_comment = 4096;
constexpr std::string_view separators = " \t\r()[]{}<>=+-*/%&|^~!?:;,.'#";

// On one line of a terminal, and still valid as JSON in whatever encoding it was saved.
std::string quotable(std::string_view line) {
  std::string text = join(split(line), " ");
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text.size() > longest_quote ? text.substr(0, longest_quote) + "..." : text;
}

}  // namespace

SourceLines::SourceLines(const FlatDesign& design) : design_(design) {
  for (const Variable& variable : design.variables) {
    if (variable.is_parameter && variable.origin.is_users())
      parameters_[variable.name].insert(variable.origin.whole_line());
  }
}

const std::vector<std::string>& SourceLines::lines_of(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new && fs::is_regular_file(file)) {
    std::istringstream text(read_text(file, 256 * mebibyte));
    for (std::string line; std::getline(text, line);) entry->second.push_back(line);
  }
  return entry->second;
}

std::string SourceLines::text_at(const std::string& file, int line) {
  const std::vector<std::string>& lines = lines_of(file);
  return line >= 1 && line <= std::ssize(lines) ? lines[line - 1] : "";
}

bool SourceLines::is_from_vhdl(const Origin& origin) {
  return origin.is_users() && text_at(design_.files[origin.file], 1).starts_with("// Synthesized by GHDL");
}

std::optional<SourceLine> SourceLines::at(const Origin& origin) {
  if (!origin.is_users()) return std::nullopt;
  const auto quoted = [&](const std::string& file, int line) -> std::optional<SourceLine> {
    const std::string text = quotable(text_at(file, line));
    if (text.empty()) return std::nullopt;
    return SourceLine{.file = file, .line = line, .text = text};
  };
  const std::string& file = design_.files[origin.file];
  if (!is_from_vhdl(origin)) return quoted(file, origin.line);
  // The comment before a statement gives its place.
  static const Regex place(R"(\s*/\* (.*):(\d+):\d+\s*\*/\s*)");
  for (int line = origin.line; line > 0 && !text_at(file, line).starts_with("module "); --line) {
    const std::string text = text_at(file, line);
    if (text.size() >= longest_place_comment) continue;
    if (const auto groups = place.match(text)) return quoted(groups->at(1), std::stoi(groups->at(2)));
  }
  return std::nullopt;
}

bool SourceLines::is_generated(const Variable& variable) {
  static const Regex net(R"(n\d+(_\w+)?)");
  return is_from_vhdl(variable.origin) && net.match(variable.name);
}

std::vector<SourceLine> SourceLines::vhdl_declarations_on(const SourceLine& used) {
  static const Regex declaration(R"(\s*(?:constant|signal|variable)\s+([\w\s,]+):.*)", Regex::Case::any);
  std::vector<SourceLine> found;
  if (!is_vhdl(used.file)) return found;
  const std::vector<std::string> words = split(lower_case(used.text.substr(0, used.text.find("--"))), separators);
  for (int line = 1; line < used.line; ++line) {
    const std::string text = quotable(text_at(used.file, line));
    const auto groups = declaration.match(text);
    if (!groups) continue;
    const std::vector<std::string> names = split(lower_case(groups->at(1)), separators);
    if (std::ranges::find_first_of(names, words) != names.end())
      found.push_back({.file = used.file, .line = line, .text = text});
  }
  return found;
}

std::vector<Origin> SourceLines::parameters_on(const Origin& origin) {
  if (!origin.is_users() || is_from_vhdl(origin)) return {};
  const std::string text = text_at(design_.files[origin.file], origin.line);
  std::vector<Origin> found;
  for (const std::string& word : split(text.substr(0, text.find("//")), separators)) {
    const auto named = parameters_.find(word);
    if (named == parameters_.end()) continue;
    // The nearest before it in its own file, else a package's.
    const auto after = named->second.upper_bound(origin.whole_line());
    const bool is_own = after != named->second.begin() && std::prev(after)->file == origin.file;
    const Origin declared = is_own ? *std::prev(after) : *named->second.begin();
    if (declared != origin.whole_line()) found.push_back(declared);
  }
  return found;
}

}  // namespace bitexact
