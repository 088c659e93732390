#include "tb/design/sources.hpp"

#include <set>

#include "tb/design/file_list.hpp"
#include "tb/support/files.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

constexpr int deepest_list = 16;
constexpr int most_lists = 1000;
constexpr std::size_t most_files = 20000;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool has_extension(const fs::path& path, std::string_view extensions) {
  return std::ranges::count(split(extensions), lower_case(path.extension().string())) > 0;
}

// A C++ bench includes the header of a model that only the user's own build makes, or has a main() and nothing to
// import.
bool is_cpp_bench(const fs::path& path, const std::string& top) {
  const std::string text = read_file(path);
  const std::vector<std::string> words = split(text, " \t\r\n#\"<>(){};/");
  bool has_main = false;
  bool includes_model = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "V" + top + ".h") return true;
    has_main |= words[i - 1] == "int" && (word == "main" || word == "sc_main");
    includes_model |= word.starts_with('V') && word.ends_with(".h") && !word.ends_with("__Dpi.h");
  }
  const bool serves_dpi = path.extension() == ".c" || text.find("extern \"C\"") != std::string::npos ||
                          text.find("__Dpi.h") != std::string::npos;
  return has_main && (includes_model || !serves_dpi);
}

// The parts of A=1+B=2, in which a + that no name follows belongs to the value.
std::vector<std::string> assignments_of(std::string_view text) {
  std::vector<std::string> parts;
  for (const std::string& piece : split(text, "+")) {
    if (parts.empty() || is_identifier(piece.substr(0, piece.find('=')))) {
      parts.push_back(piece);
    } else {
      parts.back() += "+" + piece;
    }
  }
  return parts;
}

// The folders that the relative paths of one list may start from, likeliest first.
using Bases = std::vector<fs::path>;

fs::path located(const ListWord& word, const Bases& bases) {
  const std::string name = with_variables(word);
  const auto base = std::ranges::find_if(bases, [&](const fs::path& folder) { return is_there(folder / name); });
  return normal_path((base == bases.end() ? bases.front() : *base) / name);
}

// Verilator's makefile runs one folder down, so a flag such as -I../include may start from there.
std::string with_whole_path(const std::string& flag, const Bases& bases) {
  const std::size_t start = flag.starts_with("-I") || flag.starts_with("-L") ? 2 : 0;
  if (flag.size() == start || flag[start] == '-') return flag;
  for (const std::size_t skipped : {flag.find("../") == start ? start + 3 : start, start}) {
    for (const fs::path& base : bases) {
      const fs::path path = base / flag.substr(skipped);
      if (is_there(path)) return flag.substr(0, start) + normal_path(path).string();
    }
  }
  return flag;
}

class Collector {
 public:
  explicit Collector(Sources& sources) : sources_(sources) {
    for (const fs::path& file : sources.files) is_new(file);
  }

  void add_source(const ListWord& pattern, const Bases& bases, int depth) {
    for (const fs::path& base : bases) {
      const std::vector<fs::path> paths = matching_files(pattern.text, base);
      for (const fs::path& path : paths) add_file(normal_path(path), pattern.place, depth);
      if (!paths.empty()) return;
    }
    unfound_.push_back({.name = pattern, .base = bases.front(), .position = sources_.files.size()});
  }

  // Verilator reads the paths of a -F list from the list, and those of a -f list from the folder that it runs in. A
  // list in `sources` may be of either kind, so a list starts from wherever most of its files are found.
  void add_list(std::string_view text, const fs::path& list, int depth) {
    const std::vector<Argument> arguments = arguments_of(words_of_list(text, list));
    std::vector<std::pair<std::size_t, fs::path>> found_from;
    for (const fs::path& base : {list.parent_path(), sources_.folder, fs::current_path()}) {
      const auto is_found = [&](const Argument& argument) {
        const bool names_file = argument.option == "-f" || argument.option == "-F" || argument.option == "-v";
        if (!names_file && !argument.option.empty()) return false;
        return !matching_files(with_variables(names_file ? argument.values.front() : argument.word), base).empty();
      };
      if (!base.empty()) found_from.emplace_back(std::ranges::count_if(arguments, is_found), base);
    }
    std::ranges::stable_sort(found_from, std::greater(), [](const auto& entry) { return entry.first; });
    Bases bases;
    for (const auto& [count, base] : found_from) bases.push_back(base);
    for (const Argument& argument : arguments) {
      if (!tunes_own_build(argument.option)) add_argument(argument, bases, depth + 1);
    }
  }

  // Takes in the options that name files, so that the build cache knows of those.
  void add_argument(const Argument& argument, const Bases& bases, int depth) {
    const std::string& option = argument.option;
    const Place& place = argument.word.place;
    const ListWord& value = argument.values.empty() ? argument.word : argument.values.front();
    if (option.empty()) {
      add_source({with_variables(argument.word), place}, bases, depth);
    } else if (option == "-f" || option == "-F") {
      read_list(located(value, bases), value.place, depth);
    } else if (option == "-y" || option == "-I") {
      sources_.include_dirs.push_back(located(value, bases));
    } else if (option == "-v") {
      sources_.library_files.push_back(located(value, bases));
    } else if (option.starts_with("-I")) {
      sources_.include_dirs.push_back(located({option.substr(2), place}, bases));
    } else if (option.starts_with("+incdir+")) {
      for (const std::string& folder : split(option.substr(8), "+"))
        sources_.include_dirs.push_back(located({folder, place}, bases));
    } else if (option == "-CFLAGS" || option == "-LDFLAGS") {
      for (const std::string& flag : split(value.text))
        (option == "-CFLAGS" ? sources_.c_flags : sources_.link_flags).push_back(with_whole_path(flag, bases));
    } else if (option == "-FI" || option == "-compiler-include") {
      sources_.c_flags.insert(sources_.c_flags.end(), {"-include", with_whole_path(value.text, bases)});
    } else if (option == "-default-language" || option == "-language") {
      // As it stands it would also hold for the generated wrapper, which is SystemVerilog.
      if (value.text < "1800-2017") sources_.verilator_args.push_back("+" + value.text + "ext+v");
    } else if (!add_assignments(option, place) && !concerns_own_build(option)) {
      sources_.verilator_args.push_back(argument.word.text);
      for (const ListWord& word : argument.values) sources_.verilator_args.push_back(word.text);
    }
  }

  // Verilator also looks for a source in the include folders, wherever those are named, and adds its extension.
  void find_the_rest() {
    std::size_t inserted = 0;
    for (const Unfound& unfound : unfound_) {
      const fs::path path = in_include_folders(unfound.name.text);
      if (path.empty()) {
        throw InputError(unfound.name.place,
                         fmt::format("there is no file '{}'", shown(unfound.base / unfound.name.text)),
                         "paths are relative to the file that names them, with / between folders");
      }
      if (!is_new(path)) continue;
      sources_.files.insert(sources_.files.begin() + static_cast<std::ptrdiff_t>(unfound.position + inserted), path);
      ++inserted;
    }
  }

 private:
  struct Unfound {
    ListWord name;
    fs::path base;
    std::size_t position;  // Among the files.
  };

  bool is_new(const fs::path& file) { return known_.insert(fs::weakly_canonical(file)).second; }

  void add_file(const fs::path& path, const Place& at, int depth) {
    if (has_extension(path, ".f .vc .fl .flist .lst .list")) return read_list(path, at, depth);
    if (!is_new(path)) return;
    if (known_.size() > most_files) throw InputError(at, fmt::format("there are more than {} sources", most_files));
    if (has_extension(path, ".c .cc .cpp .cxx")) {
      if (!is_cpp_bench(path, sources_.top)) sources_.c_files.push_back(path);
    } else if (has_extension(path, ".a .o .so")) {
      sources_.link_flags.push_back(path);
    } else {
      sources_.files.push_back(path);
    }
  }

  void read_list(const fs::path& list, const Place& at, int depth) {
    if (depth >= deepest_list || ++lists_ > most_lists) {
      throw InputError(
          at, fmt::format("file lists are nested more than {} deep, or are more than {}", deepest_list, most_lists),
          "check that no list includes itself");
    }
    add_list(read_text(list, 4 * mebibyte, at), list, depth);
  }

  // False if the option sets no macro and no parameter.
  bool add_assignments(const std::string& option, const Place& place) {
    if (option.starts_with("+define+")) {
      for (const std::string& assignment : assignments_of(option.substr(8))) define(assignment);
    } else if (option.starts_with("-D")) {
      define(option.substr(2));
    } else if (option.starts_with("-U")) {
      std::erase_if(sources_.defines, [&](const std::string& earlier) {
        return earlier.substr(0, earlier.find('=')) == option.substr(2);
      });
      sources_.verilator_args.push_back(option);  // It may be one of Verilator's own.
    } else if (option.starts_with("-G") || option.starts_with("-pvalue+")) {
      const std::string assignment = option.substr(option.starts_with("-G") ? 2 : 8);
      const std::size_t equals = assignment.find('=');
      if (equals == std::string::npos) throw InputError(place, "this parameter has no value", "write -GNAME=VALUE");
      Value value = parse_option_value(assignment.substr(equals + 1), option);
      value.key_place = place;
      sources_.set_parameter(assignment.substr(0, equals), value);
    } else {
      return false;
    }
    return true;
  }

  void define(const std::string& assignment) {
    std::erase(sources_.verilator_args, "-U" + assignment.substr(0, assignment.find('=')));
    sources_.defines.push_back(assignment);
  }

  [[nodiscard]] fs::path in_include_folders(const std::string& name) const {
    for (const fs::path& folder : sources_.include_dirs) {
      for (const char* extension : {"", ".v", ".sv"}) {
        if (is_file(folder / (name + extension))) return normal_path(folder / (name + extension));
      }
    }
    return {};
  }

  Sources& sources_;
  std::set<fs::path> known_;
  std::vector<Unfound> unfound_;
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
  const auto inner = [](char letter) { return is_word_letter(letter) || letter == '$'; };
  return !name.empty() && std::ranges::all_of(name, inner) && name.find_first_of("0123456789$") != 0;
}

void Sources::add(const std::string& pattern, const fs::path& base, const Place& at) {
  Collector collector(*this);
  collector.add_source({pattern, at}, {base}, 0);
  collector.find_the_rest();
}

void Sources::add_list(std::string_view text, const fs::path& list) {
  Collector collector(*this);
  collector.add_list(text, list, 0);
  collector.find_the_rest();
}

void Sources::set_parameter(const std::string& name, const Value& value) {
  if (!is_identifier(name)) throw InputError(value.key_place, fmt::format("'{}' is not a parameter's name", name));
  std::erase_if(parameters, [&](const ParameterValue& earlier) { return earlier.name == name; });
  parameters.push_back({.name = name, .literal = literal_of(value), .place = value.key_place});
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
    const fs::path path = normal_path(folder / item.text());
    std::error_code ignored;
    if (!fs::is_directory(path, ignored))
      item.refuse(fmt::format("there is no folder '{}'", shown(path)), "paths are relative to the design file");
    sources.include_dirs.push_back(path);
  }
  Collector collector(sources);
  for (const Value& item : rtl.at("sources").one_or_more())
    collector.add_source({item.text(), item.place}, {folder}, 0);
  std::vector<ListWord> words;
  for (const Value& item : each("verilator_args")) words.push_back({item.text(), item.place});
  for (const Argument& argument : arguments_of(words)) collector.add_argument(argument, {folder}, 0);
  collector.find_the_rest();
  if (sources.files.empty()) rtl.at("sources").refuse("there are no sources", "list the files of the design");
  for (const Value& define : entries("defines")) {
    if (define.is(Value::Kind::boolean) && !define.boolean()) continue;
    sources.defines.push_back(define.key + "=" + (define.is(Value::Kind::text) ? define.text() : literal_of(define)));
  }
  for (const Value& parameter : entries("parameters")) sources.set_parameter(parameter.key, parameter);
  for (const Value& top : each("extra_tops")) {
    if (!is_identifier(top.text())) top.refuse(fmt::format("'{}' is not a module's name", top.text()));
    sources.extra_tops.push_back(top.text());
  }
  for (const Value& port : entries("interfaces")) {
    Sources interface;
    for (const Value& parameter : port.entries()) interface.set_parameter(parameter.key, parameter);
    sources.interfaces[port.key] = interface.parameters;
  }
  return sources;
}

}  // namespace bitexact
