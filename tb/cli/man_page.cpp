#include "tb/cli/man_page.hpp"

#include "tb/support/error.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

struct Definition {
  std::string term, meaning;
};

const std::vector<Definition> exit_codes{
    {std::to_string(exit_pass), "pass"},
    {std::to_string(exit_wrong_design), "the design is wrong"},
    {std::to_string(exit_bad_input), "the input is wrong or cannot be built"},
    {std::to_string(exit_inconclusive), "inconclusive"},
};

const std::vector<Definition> variables{
    {"BITEXACT_CACHE", "The folder of compiled models (default: bitexact in $XDG_CACHE_HOME or ~/.cache)"},
    {"BITEXACT_CACHE_MB", "The size of that folder, past which the oldest models are removed (default 4096)"},
    {"BITEXACT_PYTHON",
     "A Python that has the neural-network runtimes, in place of a private environment in the cache"},
    {"BITEXACT_KEEP_BUILD", "If set, a new model's wrapper and C++ stay in the cache"},
    {"CXX", "The compiler for models (default g++)"},
};

const std::vector<Definition> installed_folders{
    {"share/doc/bitexact", "The manual, below the prefix of the installation. Start with docs/tutorial.md."},
    {"share/bitexact", "The built-in RTL, examples to copy, and the DPI-C package"},
};

// Text that roff prints as it is, also at the start of a line.
std::string roff(const std::string& text) {
  std::string escaped = replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
  return "\\&" + replace_all(replace_all(escaped, "'", "\\(aq"), "`", "\\(ga");
}

std::string roff_entry(const std::string& bold, const std::string& italic, const std::string& meaning) {
  return fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(bold), bold.empty() || italic.empty() ? "" : " ",
                     roff(italic), roff(meaning));
}

std::string roff_section(const std::string& title, const std::vector<Definition>& definitions) {
  std::string text = fmt::format(".SH {}\n", title);
  for (const auto& [term, meaning] : definitions) text += roff_entry(term, "", meaning);
  return text;
}

std::string roff_command(const CommandHelp& command) {
  std::string usage = command.name;
  std::string entries;
  for (const OptionHelp& option : command.options) {
    entries += roff_entry(option.name, option.placeholder, option.help);
    if (option.required) {
      usage += " " + std::string(trim(option.name + " " + option.placeholder));
    } else if (option.name.empty()) {
      usage += fmt::format(" [{}]", option.placeholder);
    }
  }
  return fmt::format(".SS {}\n{}.\n{}", roff(usage), roff(command.help), entries);
}

}  // namespace

std::string man_page(const std::string& purpose, const std::vector<CommandHelp>& all_commands) {
  std::string text = fmt::format(
      ".TH BITEXACT 1 \"\" \"{}\" \"User Commands\"\n.SH NAME\nbitexact \\- {}\n"
      ".SH SYNOPSIS\n.B bitexact\n.I command\n.RI [ option ...]\n"
      ".SH DESCRIPTION\nVerilator compiles the RTL, and a harness drives it beside a wide-integer reference.\n"
      "A design file, in TOML, names the sources, the arithmetic that they promise, and their ports.\n.SH COMMANDS\n",
      "bitexact " BITEXACT_VERSION, purpose);
  for (const CommandHelp& command : all_commands) text += roff_command(command);
  return text + roff_section("EXIT STATUS", exit_codes) + roff_section("ENVIRONMENT", variables) +
         roff_section("FILES", installed_folders) +
         ".SH SEE ALSO\n.BR verilator (1),\n.BR gtkwave (1),\n.BR yosys (1)\n";
}

std::string exit_codes_line() {
  std::vector<std::string> parts;
  for (const auto& [code, meaning] : exit_codes) parts.push_back(code + " " + meaning);
  return fmt::format("Exit codes: {}.", join(parts));
}

}  // namespace bitexact
