// Private Python environments with pinned packages, which are made in the cache at first use.
#pragma once

#include <string>

#include "tb/support/error.hpp"
#include "tb/support/process.hpp"

namespace bitexact {

struct PythonEnvironment {
  std::string name;       // Of its folder.
  fs::path requirements;  // As pip reads them.
  std::string what;       // For messages, such as "the model's runtime".
  std::string by_hand;    // What the user can do if it cannot be made.

  [[nodiscard]] bool is_installed() const;
  // Its interpreter. Installs the packages from PyPI if they are not there yet, and says so.
  [[nodiscard]] fs::path python() const;
};

// Runs one of our scripts, and throws the error that it ends with. If it crashes, `on_crash` gets the details.
void run_script(const Command& command, const InputError& on_crash);
// That error, of a script that has ended badly.
[[nodiscard]] InputError script_error(const Finished& finished, const InputError& on_crash);

}  // namespace bitexact
