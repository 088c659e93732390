// bitexact init
#include "tb/cli/commands.hpp"
#include "tb/design/vhdl.hpp"
#include "tb/draft/draft.hpp"
#include "tb/draft/sources.hpp"
#include "tb/dut/elaborate.hpp"
#include "tb/support/files.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

// Paths in a design file are relative to it, so it matters where the shell sends the draft.
fs::path folder_of_draft() {
  std::error_code error;
  const fs::path target = fs::canonical("/proc/self/fd/1", error);
  return !error && fs::is_regular_file(target, error) ? target.parent_path() : fs::current_path();
}

// `all` has the folders in which the word's files may be found.
bool brings_more_than_sources(const std::string& word, const Sources& all) {
  Sources own{.folder = all.folder, .top = all.top, .include_dirs = all.include_dirs};
  own.add(word, all.folder, {});
  return own.include_dirs != all.include_dirs || !own.library_files.empty() || !own.defines.empty() ||
         !own.parameters.empty() || !own.verilator_args.empty() || !own.c_files.empty() || !own.c_flags.empty() ||
         !own.link_flags.empty();
}

class Init : public Subcommand {
 public:
  void declare(Options& options) override {
    options.list("files", "FILE...", files_, "Source files, globs or .f lists", true);
    options.text("--top", "NAME", sources_.top, "The top module, if several could be");
    options.list("-I", "DIR", include_dirs_, "A folder of included files (those near the sources are found anyway)");
    options.list("-D", "NAME[=VALUE]", defines_, "Define a macro");
    options.list("-P", "NAME=VALUE", parameters_, "Override a parameter of the RTL");
  }

  int run() override {
    sources_.folder = fs::current_path();
    if (!sources_.top.empty() && !is_identifier(sources_.top))
      throw InputError(Place{"--top " + sources_.top}, "this is not a module's name");
    absolute_ = fs::path(files_.front()).is_absolute();
    for (const std::string& file : files_) sources_.add(file, sources_.folder, {});
    add_defines();
    add_parameters();
    add_include_dirs();
    if (put_packages_first(sources_.files)) name_each_source();

    translate_vhdl(sources_, {});
    if (sources_.top.empty()) choose_top();
    const Netlist netlist = elaborate(sources_);
    Value keys = Value::table({{"sources", paths(files_)}});
    if (!include_dirs_.empty()) keys.set("include_dirs", paths(include_dirs_));
    for (const Value& table : tables_.entries()) keys.set(table.key, table);
    const std::vector<Signal>& signals = netlist.top_module().signals;
    const std::string rtl = signals.empty() ? "" : read_file(sources_.folder / signals.front().place.file);
    fmt::print("{}", draft_design_file(netlist, keys, port_uses(syntax_tree_of(sources_), netlist, rtl)));
    return exit_pass;
  }

 private:
  void add_defines() {
    Value table = Value::table();
    for (const std::string& text : defines_) {
      const std::size_t equals = text.find('=');
      table.set(text.substr(0, equals), equals == std::string::npos ? "1" : text.substr(equals + 1));
      sources_.defines.push_back(text);
    }
    if (!defines_.empty()) tables_.set("defines", table);
  }

  void add_parameters() {
    Value table = Value::table();
    for (const std::string& text : parameters_) {
      const Value value = parse_assignment("-P", text);
      sources_.set_parameter(value.key, value);
      table.set(value.key, value);
    }
    if (!parameters_.empty()) tables_.set("parameters", table);
  }

  void add_include_dirs() {
    for (const std::string& folder : include_dirs_) {
      std::error_code ignored;
      if (!fs::is_directory(folder, ignored)) throw InputError(Place{"-I " + folder}, "there is no such folder");
      sources_.include_dirs.push_back(fs::absolute(folder));
    }
    for (const fs::path& folder : missing_include_dirs(sources_)) {
      sources_.include_dirs.push_back(folder);
      include_dirs_.push_back(folder);
    }
  }

  // In their new order. A word that brings more than sources, such as a list with options or a C file, follows them.
  void name_each_source() {
    std::vector<std::string> words(sources_.files.begin(), sources_.files.end());
    for (const std::string& word : files_) {
      if (brings_more_than_sources(word, sources_)) words.push_back(word);
    }
    files_ = words;
  }

  void choose_top() {
    const std::vector<std::string> tops = possible_tops(sources_);
    if (tops.size() == 1 && is_identifier(tops.front())) sources_.top = tops.front();
    if (tops.size() > 1)
      throw InputError(fmt::format("the top module could be any of {}", join(tops)), "name it with --top");
  }

  // Relative to the draft, unless the user gave an absolute path or the two have no folder in common.
  [[nodiscard]] Value paths(const std::vector<std::string>& names) const {
    const fs::path folder = folder_of_draft();
    Value list = Value::list();
    for (const std::string& name : names) {
      const fs::path path = normal_path(fs::absolute(name));
      const bool related = std::next(path.begin()) != std::ranges::mismatch(path, folder).in1;
      list.push_back((related && !absolute_ ? path.lexically_proximate(folder) : path).string());
    }
    return list;
  }

  Sources sources_;
  Value tables_ = Value::table();
  std::vector<std::string> files_, include_dirs_, defines_, parameters_;
  bool absolute_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> init_command() { return std::make_unique<Init>(); }

}  // namespace bitexact
