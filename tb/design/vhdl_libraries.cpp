// Puts all VHDL sources into the library `work`, whatever libraries they call each other by.
//
// A design file does not say which library a file belongs to. As long as no two units have one name, that makes no
// difference, so each such library is renamed to `work` in a copy of the text. The copy keeps every line in its place.
#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "tb/design/vhdl.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

// They declare only components, and vendors' templates name them whether or not one is used.
constexpr std::array vendor_packages{"unisim.vcomponents", "unimacro.vcomponents", "xpm.vcomponents",
                                     "altera_mf.altera_mf_components", "lpm.lpm_components"};

struct VhdlWord {
  std::string text;  // A name in lower case, or one other letter.
  std::size_t offset = 0;
  int line = 0, column = 0;
};

// Without comments, strings and characters.
std::vector<VhdlWord> vhdl_words(std::string_view text) {
  std::vector<VhdlWord> words;
  int line = 1;
  std::size_t line_start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto through = [&](std::string_view end, std::size_t from) {
      return std::min(rest.find(end, from), rest.size()) + end.size();
    };
    std::size_t length = std::max<std::size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin(), 1);
    if (rest.starts_with("--")) {
      length = through("\n", 2);
    } else if (rest.starts_with("/*")) {
      length = through("*/", 2);
    } else if (rest.starts_with('"')) {
      length = std::min(rest.find_first_of("\"\n", 1), rest.size()) + 1;
    } else if (rest.starts_with('\'') && rest.size() > 2 && rest[2] == '\'') {
      length = 3;
    } else if (std::isspace(static_cast<unsigned char>(rest.front())) == 0) {
      words.push_back({.text = lower_case(rest.substr(0, length)),
                       .offset = at,
                       .line = line,
                       .column = static_cast<int>(at - line_start) + 1});
    }
    for (const std::size_t end = std::min(at + length, text.size()); at < end; ++at) {
      if (text[at] != '\n') continue;
      ++line;
      line_start = at + 1;
    }
  }
  return words;
}

struct VhdlFile {
  fs::path path;
  std::string text;
  std::vector<VhdlWord> words;

  // Empty past either end.
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < words.size() ? words[index].text : std::string_view();
  }
  [[nodiscard]] Place place_of(std::size_t index) const { return {path, words[index].line, words[index].column}; }
};

class LibraryMerger {
 public:
  explicit LibraryMerger(const std::vector<fs::path>& paths) {
    for (const fs::path& path : paths) {
      VhdlFile& file = files_.emplace_back(VhdlFile{.path = path, .text = read_file(path)});
      if (file.text.starts_with("\xef\xbb\xbf")) file.text.erase(0, 3);
      file.words = vhdl_words(file.text);
      for (std::size_t at = 0; at < file.words.size(); ++at) declare(file, at);
    }
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const VhdlFile& file : files_) all.push_back(merged(file));
    return all;
  }

 private:
  void declare(const VhdlFile& file, std::size_t at) {
    if (file[at] == "library") {
      for (std::size_t name = at + 1; name == at + 1 || file[name - 1] == ","; name += 2) {
        if (file[name] != "ieee" && file[name] != "std") libraries_.emplace(file[name]);
      }
    }
    const bool is_unit =
        file[at] == "entity" || file[at] == "package" || file[at] == "context" || file[at] == "configuration";
    if (!is_unit || (file[at + 2] != "is" && file[at + 2] != "of") || file[at - 1] == ":") return;
    const auto [earlier, is_new] = units_.try_emplace(std::string(file[at + 1]), file.place_of(at + 1));
    // A package inside another unit, such as an instance of a generic one, has a scope of its own.
    if (is_new || earlier->second.file == file.path || file[at + 3] == "new") return;
    throw InputError(file.place_of(at + 1),
                     fmt::format("'{}' is defined twice: here, and at {}:{}", file[at + 1], shown(earlier->second.file),
                                 earlier->second.line),
                     "leave one of the two out of `sources`; all libraries are compiled as one");
  }

  [[nodiscard]] std::string merged(const VhdlFile& file) const {
    std::string text;
    std::size_t copied = 0;
    const auto replace = [&](std::size_t at, std::string name) {
      name.resize(std::max(name.size(), file[at].size()), ' ');
      text += file.text.substr(copied, file.words[at].offset - copied) + name;
      copied = file.words[at].offset + file[at].size();
    };
    bool in_clause = false;
    for (std::size_t at = 0; at < file.words.size(); ++at) {
      in_clause = file[at] == "library" || (in_clause && file[at] != ";");
      if (!libraries_.contains(file[at]) || file[at - 1] == ".") continue;
      const std::string unit(file[at + 1] == "." ? file[at + 2] : "");
      const bool is_missing = !unit.empty() && unit != "all" && !units_.contains(unit);
      if (is_missing && std::ranges::count(vendor_packages, fmt::format("{}.{}", file[at], unit)) > 0) {
        replace(at, "std");
        replace(at + 2, "standard");
      } else if (in_clause || (!unit.empty() && (!is_missing || file[at - 1] == "use" || file[at - 1] == "entity"))) {
        replace(at, "work");
      }
    }
    return text + file.text.substr(copied);
  }

  std::vector<VhdlFile> files_;
  std::set<std::string, std::less<>> libraries_{"work"};  // That the sources have to serve.
  std::map<std::string, Place> units_;
};

}  // namespace

std::vector<std::string> in_one_library(const std::vector<fs::path>& files) { return LibraryMerger(files).texts(); }

}  // namespace bitexact
