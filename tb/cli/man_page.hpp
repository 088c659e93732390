// The man page, written from the definitions of the commands.
#pragma once

#include <string>

#include "tb/cli/commands.hpp"

namespace bitexact {

// In roff. `program` has all its commands and their options.
[[nodiscard]] std::string man_page(const CLI::App& program);
// The exit codes in one line, for --help.
[[nodiscard]] std::string exit_codes_line();

}  // namespace bitexact
