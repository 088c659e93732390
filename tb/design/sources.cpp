#include "tb/design/sources.hpp"

#include <glob.h>

#include <cctype>

#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr int deepest_list = 16;
constexpr int most_lists = 1000;
constexpr std::size_t most_files = 20000;

struct Word {
  std::string text;
  Place place;
};

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string with_variables(const Word& word) {
  std::string text;
  std::string_view rest = word.text;
  for (std::size_t at = rest.find('$'); at != std::string_view::npos; at = rest.find('$')) {
    text += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const int bracket = rest.starts_with('{') || rest.starts_with('(') ? 1 : 0;
    const auto* end = std::find_if(rest.begin() + bracket, rest.end(),
                                   [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string name(rest.begin() + bracket, end);
    const char* value = std::getenv(name.c_str());
    if (value == nullptr)
      throw InputError(word.place, fmt::format("the variable '{}' is not set", name),
                       "export it, or write the path out");
    text += value;
    rest.remove_prefix(std::min(rest.size(), name.size() + 2 * static_cast<std::size_t>(bracket)));
  }
  return text += rest;
}

// Words are separated by blanks, may be in double quotes, and may be followed by //, /* */ or # comments.
std::vector<Word> words_of_list(std::string_view text, const fs::path& list) {
  std::vector<Word> words;
  int line = 1;
  std::size_t line_start = 0;
  const auto until = [&](std::string_view token, std::size_t from) {
    return std::min(text.find(token, from), text.size());
  };
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::string_view rest = text.substr(at);
    const auto add = [&](std::string_view word) {
      words.push_back(
          {std::string(word), {list, line, static_cast<int>(at - line_start) + 1, static_cast<int>(word.size())}});
    };
    if (std::isspace(static_cast<unsigned char>(rest.front())) != 0) {
      end = at + 1;
    } else if (rest.starts_with("//") || rest.starts_with('#')) {
      end = until("\n", at);
    } else if (rest.starts_with("/*")) {
      end = until("*/", at + 2) + 2;
    } else if (rest.starts_with('"')) {
      end = until("\"", at + 1) + 1;
      add(text.substr(at + 1, end - at - 2));
    } else {
      // A line that is one path with blanks in it needs no quotes.
      const std::string_view whole_line =
          trim(rest.substr(0, std::min<std::size_t>(rest.substr(0, 4096).find('\n'), 4096)));
      end = is_file(list.parent_path() / whole_line) ? at + whole_line.size()
                                                     : std::min(text.find_first_of(" \t\r\n", at), text.size());
      add(text.substr(at, end - at));
    }
    for (std::size_t i = at; i < std::min(end, text.size()); ++i) {
      if (text[i] == '\n') ++line, line_start = i + 1;
    }
  }
  return words;
}

std::vector<fs::path> matches(const std::string& pattern, const fs::path& base) {
  if (is_file(base / pattern)) return {base / pattern};
  std::string escaped;
  for (const char letter : base.string())
    escaped += std::string(std::string_view("*?[\\").find(letter) != std::string::npos ? 1 : 0, '\\') + letter;
  glob_t found{};
  glob((fs::path(escaped) / pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(paths, [](const fs::path& path) { return !is_file(path); });
  std::ranges::sort(paths);
  return paths;
}

class Collector {
 public:
  explicit Collector(Sources& sources) : sources_(sources) {}

  void add(const std::string& pattern, const fs::path& base, const Place& at, int depth) {
    const std::vector<fs::path> paths = matches(pattern, base);
    if (paths.empty()) {
      throw InputError(at, fmt::format("there is no file '{}'", shown(base / pattern)),
                       "paths are relative to the file that names them, with / between folders");
    }
    for (const fs::path& path : paths) {
      if (lower_case(path.extension().string()) == ".f") {
        add_list(path, at, depth);
      } else if (std::ranges::count(sources_.files, path.lexically_normal()) == 0) {
        sources_.files.push_back(path.lexically_normal());
      }
      if (sources_.files.size() > most_files)
        throw InputError(at, fmt::format("there are more than {} sources", most_files));
    }
  }

  // Takes in the options that name files, so that the build cache knows of those; the rest go to Verilator as they are.
  void add_words(const std::vector<Word>& words, const fs::path& base, int depth) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      const std::string& text = word->text;
      const auto path_in = [&](std::size_t start) { return base / with_variables({text.substr(start), word->place}); };
      const auto next_path = [&] {
        if (word + 1 == words.end()) throw InputError(word->place, fmt::format("'{}' needs a path after it", text));
        return base / with_variables(*++word);
      };
      const bool follows_option = word != words.begin() && !sources_.verilator_args.empty() &&
                                  (word - 1)->text == sources_.verilator_args.back() &&
                                  (word - 1)->text.starts_with('-');
      if (text == "-f" || text == "-F") {
        const fs::path list = next_path();
        add_list(list, word->place, depth);
      } else if (text == "-y" || text == "-I") {
        sources_.include_dirs.push_back(next_path());
      } else if (text == "-v") {
        sources_.library_files.push_back(next_path());
      } else if (text.starts_with("-I")) {
        sources_.include_dirs.push_back(path_in(2));
      } else if (text.starts_with("+incdir+")) {
        for (const std::string& folder : split(text.substr(8), "+"))
          sources_.include_dirs.push_back(base / with_variables({folder, word->place}));
      } else if (text.starts_with("+define+")) {
        for (const std::string& define : split(text.substr(8), "+")) sources_.defines.push_back(define);
      } else if (text.starts_with("-D")) {
        sources_.defines.push_back(text.substr(2));
      } else if (const std::size_t equals = text.find('='); text.starts_with("-G") && equals != std::string::npos) {
        sources_.set_parameter(text.substr(2, equals - 2), parse_option_value(text.substr(equals + 1), text));
      } else if (text.starts_with('-') || text.starts_with('+') ||
                 (follows_option && !is_file(path_in(0)) && !fs::path(text).has_extension())) {
        sources_.verilator_args.push_back(text);
      } else {
        add(with_variables(*word), base, word->place, depth);
      }
    }
  }

 private:
  void add_list(const fs::path& list, const Place& at, int depth) {
    if (depth >= deepest_list || ++lists_ > most_lists) {
      throw InputError(
          at, fmt::format("file lists are nested more than {} deep, or are more than {}", deepest_list, most_lists),
          "check that no list includes itself");
    }
    add_words(words_of_list(read_text(list, 4 * mebibyte, at), list), list.parent_path(), depth + 1);
  }

  Sources& sources_;
  int lists_ = 0;
};

// 8'hff, -4'sd3 or '1: what a user would give a simulator for a parameter that a TOML number cannot say.
bool is_based_literal(std::string_view text) {
  const std::size_t tick = text.find('\'');
  return tick != std::string_view::npos && text.find_first_not_of("-0123456789") == tick &&
         text.find_first_not_of("0123456789abcdefABCDEFsShHoO_", tick + 1) == std::string_view::npos;
}

std::string literal_of(const Value& value) {
  if (value.is(Value::Kind::boolean)) return value.boolean() ? "1" : "0";
  if (value.is(Value::Kind::real)) return to_toml(value);
  if (value.is(Value::Kind::text) && !Wide::parse(value.text())) {
    return is_based_literal(value.text()) ? value.text() : to_toml(value);
  }
  const Wide number = value.integer();
  if (signed_bits(number) <= 32) return number.str();
  const int bits = std::max(64, signed_bits(number));
  return fmt::format("{}'sh{}", bits, floor_mod(number, power_of_two(bits)).str(16));
}

}  // namespace

bool is_identifier(std::string_view name) {
  const auto inner = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '$'; };
  return !name.empty() && std::ranges::all_of(name, inner) && name.find_first_of("0123456789$") != 0;
}

void Sources::add(const std::string& pattern, const fs::path& base, const Place& at) {
  Collector(*this).add(pattern, base, at, 0);
}

void Sources::add_list(std::string_view text, const fs::path& list) {
  Collector(*this).add_words(words_of_list(text, list), list.parent_path(), 1);
}

void Sources::set_parameter(const std::string& name, const Value& value) {
  if (!is_identifier(name)) throw InputError(value.key_place, fmt::format("'{}' is not a parameter's name", name));
  std::erase_if(parameters, [&](const ParameterValue& earlier) { return earlier.name == name; });
  parameters.push_back({name, literal_of(value), value.key_place});
}

Sources read_sources(const Value& rtl, const fs::path& folder) {
  Sources sources{.folder = folder, .top = rtl.at("top").text(), .top_place = rtl.at("top").place};
  if (!is_identifier(sources.top)) rtl.at("top").refuse(fmt::format("'{}' is not a module's name", sources.top));
  const auto each = [&](const char* key) {
    return rtl.find(key) != nullptr ? rtl.at(key).one_or_more() : std::vector<Value>();
  };
  const auto entries = [&](const char* key) {
    return rtl.find(key) != nullptr ? rtl.at(key).entries() : std::vector<Value>();
  };
  for (const Value& item : each("include_dirs")) {
    const fs::path path = folder / item.text();
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
      item.refuse(fmt::format("there is no folder '{}'", shown(path)), "paths are relative to the design file");
    sources.include_dirs.push_back(path);
  }
  for (const Value& item : rtl.at("sources").one_or_more()) sources.add(item.text(), folder, item.place);
  if (sources.files.empty()) rtl.at("sources").refuse("there are no sources", "list the files of the design");
  std::vector<Word> arguments;
  for (const Value& item : each("verilator_args")) arguments.push_back({item.text(), item.place});
  Collector(sources).add_words(arguments, folder, 0);
  for (const Value& define : entries("defines")) {
    if (define.is(Value::Kind::boolean) && !define.boolean()) continue;
    sources.defines.push_back(define.key + "=" + (define.is(Value::Kind::text) ? define.text() : literal_of(define)));
  }
  for (const Value& parameter : entries("parameters")) sources.set_parameter(parameter.key, parameter);
  return sources;
}

}  // namespace bitexact
