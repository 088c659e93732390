#include "tb/draft/sources.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "tb/dut/meaning/source_text.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

// Bounds on the search for an included file, which may start in a folder of any size.
constexpr int levels_up = 2;
constexpr int levels_down = 2;
constexpr int most_entries = 20000;

// The word after `keyword` in each line that starts with it.
std::vector<std::string> declared(const std::string& text, std::string_view keyword) {
  std::vector<std::string> names;
  for (const std::string& line : split(text, "\n")) {
    const std::string_view start = trim(line);
    if (!start.starts_with(keyword)) continue;
    const std::vector<std::string> words = split(start, start.starts_with('`') ? "\"" : " \t;");
    if (words.size() > 1 && trim(words[0]) == keyword) names.push_back(words[1]);
  }
  return names;
}

bool holds(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  return fs::is_regular_file(folder / name, ignored);
}

// The folder nearest to `start` that has the file. Empty if there is none.
fs::path folder_with(const std::string& name, fs::path start) {
  for (int level = 0; level <= levels_up && start.has_relative_path(); ++level, start = start.parent_path()) {
    if (holds(start, name)) return start;
    std::set<std::pair<int, fs::path>> found;
    std::error_code error;
    fs::recursive_directory_iterator entry(start, fs::directory_options::skip_permission_denied, error);
    for (int count = 0; !error && entry != fs::end(entry) && count < most_entries; entry.increment(error), ++count) {
      if (entry.depth() + 1 >= levels_down || entry->path().filename().string().starts_with('.'))
        entry.disable_recursion_pending();
      if (holds(entry->path(), name)) found.emplace(entry.depth(), entry->path());
    }
    if (!found.empty()) return found.begin()->second;
  }
  return {};
}

}  // namespace

bool put_packages_first(std::vector<fs::path>& files) {
  std::map<fs::path, std::string> texts;
  std::map<std::string, fs::path> packages;
  for (const fs::path& file : files) {
    texts[file] = read_file(file);
    for (const std::string& name : declared(texts[file], "package")) packages.emplace(name, file);
  }
  std::vector<fs::path> ordered;
  std::set<fs::path> visited;
  const std::function<void(const fs::path&)> visit = [&](const fs::path& file) {
    if (!visited.insert(file).second) return;
    for (const auto& [name, home] : packages) {
      if (texts[file].find(name + "::") != std::string::npos) visit(home);
    }
    ordered.push_back(file);
  };
  std::ranges::for_each(files, visit);
  return std::exchange(files, ordered) != ordered;
}

std::vector<fs::path> missing_include_dirs(const Sources& sources) {
  std::vector<fs::path> added, files = sources.files;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const std::string& name : declared(read_file(files[i]), "`include")) {
      std::vector<fs::path> searched{files[i].parent_path()};
      searched.insert(searched.end(), sources.include_dirs.begin(), sources.include_dirs.end());
      searched.insert(searched.end(), added.begin(), added.end());
      const auto known = std::ranges::find_if(searched, [&](const fs::path& folder) { return holds(folder, name); });
      const fs::path folder = known != searched.end() ? *known : folder_with(name, files[i].parent_path());
      if (folder.empty()) continue;  // It may be under an `ifdef; if not, Verilator says so.
      if (known == searched.end()) added.push_back(folder);
      const fs::path included = fs::weakly_canonical(folder / name);
      if (std::ranges::count(files, included) == 0) files.push_back(included);
    }
  }
  return added;
}

std::vector<std::string> possible_tops(const Sources& sources) {
  const SourceText text(sources, {}, false);
  std::vector<std::string> modules;
  std::set<std::string_view> instantiated;
  bool in_bench = false;
  for (int at = 0; at < text.size(); ++at) {
    if (text[at].is("module", "macromodule")) {
      at += text[at + 1].is("automatic", "static") ? 2 : 1;
      const int ports = text[at + 1].is("#") ? text.partner(at + 2) + 1 : at + 1;
      in_bench = text[ports].is(";") || (text[ports].is("(") && text[ports + 1].is(")"));
      if (!in_bench) modules.emplace_back(text[at].text);
    } else if (!in_bench &&
               (text[at + 1].is("#") || (text[at + 1].kind == Token::Kind::name && text[at + 2].is("(", "[")))) {
      instantiated.insert(text[at].text);
    }
  }
  std::erase_if(modules, [&](const std::string& name) { return instantiated.contains(name); });
  return modules;
}

}  // namespace bitexact
