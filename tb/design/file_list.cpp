#include "tb/design/file_list.hpp"

#include <algorithm>
#include <cctype>

namespace bitexact {
namespace {

// The three tables follow V3Options.cpp of Verilator 5.006 and 5.050. A * stands for any ending.
constexpr std::string_view options_with_value =
    "-assert-unroll-limit -build-dep-bin -build-jobs -CFLAGS -clk -no-clk -comp-limit-* -compiler -compiler-include "
    "-constraint-array-limit -converge-limit -coverage-expr-max -coverage-max-width -debugi -debugi-* "
    "-debug-alloc-random -debug-runtime-timeout -decorations -default-language -diagnostics-sarif-output -dumpi-* "
    "-error-limit -expand-limit -F -FI -f -fslice-element-limit -func-recursion-depth -future0 -future1 -gate-stmts "
    "-getenv -get-supported -hierarchical-block -hierarchical-child -hierarchical-params-file -hierarchical-threads "
    "-I -if-depth -inline-cfuncs -inline-cfuncs-product -inline-mult -instr-count-dpi -json-only-meta-output "
    "-json-only-output -l2-name -language -LDFLAGS -lib-create -libmap -localize-max-size -main-top-name -make "
    "-MAKEFLAGS -max-num-width -Mdir -mod-prefix -o -output-groups -output-split* -pins-bv -pipe-filter -prefix "
    "-preproc-token-limit -protect-key -protect-lib -public-depth -reloop-limit -replication-limit -threads "
    "-threads-dpi -threads-max-mtasks -timescale -timescale-override -top -top-module -top-module-encoded "
    "-trace-depth -trace-max-array -trace-max-width -trace-threads -unroll-count -unroll-limit -unroll-stmts "
    "-unused-regexp -v -verilate-jobs -waiver-output -work -x-assign -x-initial -xml-output -y";

constexpr std::string_view own_build_options =
    "-aslr -autoflush -binary -build -build-* -cc -compiler -coverage* -debug* -decoration* -diagnostics-sarif* "
    "-dpi-hdr-only -dump* -E -emit-accessors -exe -gdb* -generate-key -getenv -get-supported -hierarchical* -j "
    "-json-* -l2-name -l2name -lib-create -lint-only -main -main-top-name -make -MAKEFLAGS -Mdir -MMD -mod-prefix -MP "
    "-o -output-groups -output-split* -P -pins* -pp-comments -prefix -preproc-comments -preproc-defines "
    "-preproc-resolve -prof* -protect-* -quiet* -report-unoptflat -rr -runtime-debug -savable -sc -skip-identical "
    "-stats* -threads* -timing -top -top-module* -trace* -V -valgrind -verilate* -version -waiver-* -xml-*";

constexpr std::string_view tuning_options =
    "-flatten -inline-* -O1 -O2 -O3 -public* -vpi -Werror-* -Wpedantic -x-assign -x-initial -x-initial-edge";

bool is_among(std::string_view option, std::string_view table) {
  return std::ranges::any_of(split(table), [&](std::string_view entry) {
    return entry.ends_with('*') ? option.starts_with(entry.substr(0, entry.size() - 1)) : option == entry;
  });
}

// A switch is turned off by -no-NAME or -noNAME.
bool is_switch_among(std::string_view option, std::string_view table) {
  if (!option.starts_with("-no")) return is_among(option, table);
  option.remove_prefix(option.starts_with("-no-") ? 4 : 3);
  return is_among("-" + std::string(option), table);
}

bool is_blank(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

class Scanner {
 public:
  Scanner(std::string_view text, fs::path list) : rest_(text), list_(std::move(list)) {}

  std::vector<ListWord> words() {
    std::vector<ListWord> words;
    while (!rest_.empty()) {
      if (is_blank(rest_.front())) {
        take(1);
      } else if (rest_.starts_with("//") || rest_.starts_with('#')) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        skip_block_comment();
      } else {
        Place place = here();
        const std::size_t before = rest_.size();
        std::string text = word();
        place.length = static_cast<int>(before - rest_.size());
        if (!text.empty()) words.push_back({std::move(text), place});
      }
    }
    return words;
  }

 private:
  static constexpr std::size_t longest_path = 4096;

  [[nodiscard]] Place here() const { return {.file = list_, .line = line_, .column = column_, .length = 1}; }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char letter : taken) {
      line_ += letter == '\n' ? 1 : 0;
      column_ = letter == '\n' ? 1 : column_ + 1;
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_block_comment() {
    const std::size_t end = rest_.find("*/", 2);
    if (end == std::string_view::npos) throw InputError(here(), "this comment has no end", "close it with */");
    take(end + 2);
  }

  // At a /* inside a word: `rtl/*.sv` is a glob, and `dut.sv/* why */` has a comment.
  [[nodiscard]] bool at_glob(const std::string& before) const {
    if (before.starts_with('-') || before.starts_with('+')) return false;
    if (rest_.starts_with("/* ") && rest_.find("*/") < rest_.find('\n')) return false;
    std::error_code ignored;
    return !fs::path(before).has_extension() || fs::is_directory(list_.parent_path() / before, ignored);
  }

  std::string word() {
    const std::string_view near = rest_.substr(0, longest_path);
    const std::string_view line = trim(near.substr(0, near.find('\n')));
    if (std::error_code ignored; fs::is_regular_file(list_.parent_path() / line, ignored))
      return std::string(take(line.size()));
    std::string text;
    while (!rest_.empty() && !is_blank(rest_.front())) {
      if (rest_.starts_with("/*") && !at_glob(text)) {
        skip_block_comment();
      } else if (rest_.starts_with("'\"")) {
        text += quoted('\'');
      } else if (rest_.starts_with('"')) {
        text += quoted('"');
      } else {
        text += letter();
      }
    }
    return text;
  }

  std::string_view letter() {
    if (rest_.starts_with('\\')) take(1);
    return take(1);
  }

  std::string quoted(char quote) {
    const Place start = here();
    take(1);
    std::string text;
    while (!rest_.starts_with(quote)) {
      if (rest_.empty()) throw InputError(start, "this quote has no end", fmt::format("close it with {}", quote));
      text += quote == '"' ? letter() : take(1);
    }
    take(1);
    return text;
  }

  std::string_view rest_;
  fs::path list_;
  int line_ = 1;
  int column_ = 1;
};

}  // namespace

std::vector<ListWord> words_of_list(std::string_view text, const fs::path& list) { return Scanner(text, list).words(); }

std::vector<Argument> arguments_of(const std::vector<ListWord>& words) {
  std::vector<Argument> arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    Argument& argument = arguments.emplace_back(Argument{.word = *word});
    if (!word->text.starts_with('-') && !word->text.starts_with('+')) continue;
    argument.option = word->text.substr(word->text.starts_with("--") ? 1 : 0);
    const auto next = word + 1;
    const bool number_follows = next != words.end() && next->text.find_first_of("0123456789") == 0;
    if (!is_among(argument.option, options_with_value) && !(argument.option == "-j" && number_follows)) continue;
    if (next == words.end()) throw InputError(word->place, fmt::format("'{}' needs a value after it", word->text));
    argument.values.push_back(*++word);
  }
  return arguments;
}

bool concerns_own_build(std::string_view option) { return is_switch_among(option, own_build_options); }

bool tunes_own_build(std::string_view option) { return is_switch_among(option, tuning_options); }

std::string with_variables(const ListWord& word) {
  std::string text;
  std::string_view rest = word.text;
  for (std::size_t at = rest.find('$'); at != std::string_view::npos; at = rest.find('$')) {
    text += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const int bracket = rest.starts_with('{') || rest.starts_with('(') ? 1 : 0;
    const auto* end = std::find_if_not(rest.begin() + bracket, rest.end(), is_word_letter);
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

}  // namespace bitexact
