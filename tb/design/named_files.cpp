#include "tb/design/named_files.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "tb/support/files.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

// Calls visit(token) for each name and each string, with its quotes, outside comments.
template <class Visit>
void for_each_token(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::size_t end = 1;
    if (text.starts_with("//")) {
      end = text.find('\n');
    } else if (text.starts_with("/*")) {
      end = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text.front() == '"') {
      while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
      if (end < text.size()) visit(text.substr(0, ++end));
    } else if (is_word_letter(text.front())) {
      end = std::ranges::find_if_not(text, is_word_letter) - text.begin();
      visit(text.substr(0, end));
    }
    text.remove_prefix(std::min(end, text.size()));
  }
}

// "w%0d.hex" as the glob "w*.hex".
std::string glob_of_format(std::string_view format) {
  std::string pattern;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const bool is_field = format[at] == '%';
    pattern += is_field ? '*' : format[at];
    if (is_field) at = std::min(format.find_first_not_of("0123456789", at + 1), format.size());
  }
  return pattern;
}

// The extensions that a module's name is tried with, +libext+ first.
std::vector<std::string> library_extensions(const Sources& sources) {
  std::vector<std::string> extensions;
  for (const std::string& argument : sources.verilator_args) {
    if (argument.starts_with("+libext+")) std::ranges::copy(split(argument.substr(8), "+"), back_inserter(extensions));
  }
  extensions.insert(extensions.end(), {".v", ".sv"});
  return extensions;
}

class Finder {
 public:
  explicit Finder(const Sources& sources) : sources_(sources) {
    folders_ = sources.include_dirs;
    folders_.push_back(sources.folder);
    for (const fs::path& folder : folders_) {
      for (const std::string& extension : library_extensions(sources)) {
        for (const fs::path& path : matching_files("*" + extension, folder)) library_.emplace(path.stem(), path);
      }
    }
  }

  NamedFiles find() && {
    for (const auto* files : {&sources_.files, &sources_.library_files}) {
      for (const fs::path& file : *files) enqueue(file);
    }
    for (const std::string& define : sources_.defines) scan(define, {});
    for (const ParameterValue& parameter : sources_.parameters) scan(parameter.literal, {});
    used_.push_back(sources_.top);
    for (std::size_t next = 0; !unread_.empty() || next < used_.size();) {
      if (unread_.empty()) {
        look_up_module(used_[next++]);
      } else {
        const fs::path file = unread_.front();
        unread_.pop_front();
        scan(read_file(file), file);
      }
    }
    if (reads_files_) find_data();
    return std::move(found_);
  }

 private:
  bool enqueue(const fs::path& file) {
    const bool is_new = seen_.insert(fs::weakly_canonical(file)).second;
    if (is_new) unread_.push_back(file);
    return is_new;
  }

  void scan(std::string_view text, const fs::path& file) {
    std::string_view before;
    for_each_token(text, [&](std::string_view token) {
      if (token.starts_with('"')) {
        take_string(std::string(token.substr(1, token.size() - 2)), file, before == "include");
      } else if (before == "module" || before == "interface" || before == "package") {
        defined_.emplace(token);
      } else if (library_.contains(token)) {
        used_.emplace_back(token);
      }
      reads_files_ |= token == "readmemh" || token == "readmemb" || token == "fopen";
      before = token;
    });
  }

  void take_string(const std::string& literal, const fs::path& file, bool after_include) {
    const fs::path extension = fs::path(literal).extension();
    if (!after_include && extension != ".vh" && extension != ".svh") {
      if (!literal.empty()) strings_.emplace(literal, file);
      return;
    }
    std::vector<fs::path> folders = folders_;
    if (!file.empty()) folders.push_back(file.parent_path());
    for (const fs::path& folder : folders) {
      if (std::error_code ignored; !fs::is_regular_file(folder / literal, ignored)) continue;
      if (enqueue(folder / literal)) found_.included.push_back(normal_path(folder / literal));
      return;
    }
  }

  void look_up_module(const std::string& name) {
    const auto file = library_.find(name);
    if (file != library_.end() && !defined_.contains(name) && enqueue(file->second))
      found_.modules.push_back(file->second);
  }

  // A name may be whole, a format, or put together from a folder and an ending such as ".hex" or "/weights.hex".
  void find_data() {
    std::vector<std::pair<std::string, fs::path>> folders{{"", {}}};
    for (const auto& entry : strings_) {
      std::error_code ignored;
      if (entry.first != "/" && fs::is_directory(sources_.folder / entry.first, ignored)) folders.emplace_back(entry);
    }
    for (const auto& [literal, file] : strings_) {
      const bool is_ending = literal.find_first_of("._") == 0 && fs::path("a" + literal).has_extension() &&
                             literal.find('/') == std::string::npos;
      const std::string pattern = (is_ending ? "*" : "") + glob_of_format(literal);
      if (pattern.find('*') != std::string::npos && !fs::path(pattern).has_extension()) continue;  // A message.
      for (const auto& [folder, folder_named_in] : folders) {
        if (folder.empty()) {
          add_data(pattern, {.literal = literal, .named_in = file});
        } else {
          add_data(folder + "/" + pattern.substr(pattern.starts_with("*/") ? 2 : 0),
                   {.literal = folder, .named_in = folder_named_in});
        }
      }
    }
  }

  void add_data(const std::string& pattern, DataFile data) {
    for (const fs::path& path : matching_files(pattern, sources_.folder)) {
      data.path = normal_path(path);
      data.name = fs::path(pattern).is_absolute() ? path : path.lexically_relative(sources_.folder).lexically_normal();
      if (data_names_.insert(data.name).second) found_.data.push_back(data);
    }
  }

  const Sources& sources_;
  std::vector<fs::path> folders_;
  std::map<std::string, fs::path, std::less<>> library_;
  std::deque<fs::path> unread_;
  std::set<fs::path> seen_;
  std::set<fs::path> data_names_;
  std::set<std::string> defined_;
  std::vector<std::string> used_;
  std::multimap<std::string, fs::path> strings_;  // With the file that has each.
  bool reads_files_ = false;
  NamedFiles found_;
};

}  // namespace

NamedFiles named_files(const Sources& sources) { return Finder(sources).find(); }

}  // namespace bitexact
