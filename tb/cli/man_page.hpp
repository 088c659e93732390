// The man page, written from the definitions of the commands.
#pragma once

#include <string>
#include <vector>

namespace bitexact {

struct OptionHelp {
  std::string name;         // Empty for a positional.
  std::string placeholder;  // Empty for a flag.
  std::string help;
  bool required = false;
};

struct CommandHelp {
  std::string name, help;
  std::vector<OptionHelp> options;
};

// In roff.
[[nodiscard]] std::string man_page(const std::string& purpose, const std::vector<CommandHelp>& all_commands);
// The exit codes in one line, for --help.
[[nodiscard]] std::string exit_codes_line();

}  // namespace bitexact
