// Compiles Verilator's C++ into a shared library. The runtime and the precompiled headers are built once and cached.
#pragma once

#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact {

inline constexpr std::size_t most_compiler_output = 4000;  // Letters of it in a message.

struct CompileJob {
  fs::path folder;                      // Has what Verilator wrote.
  std::vector<std::string> defines;     // For the model and the glue, as -DNAME=VALUE.
  std::string glue;                     // The text of the file that includes glue.inc.
  bool tuned = true;                    // Optimised, and with our changes to Verilator's headers.
  std::vector<std::string> link_words;  // The user's objects and libraries,
  fs::path link_folder;                 // whose paths count from here.
  fs::path library;
};

// The words that start the compiler: $CXX, or g++. Throws InputError if it is not there.
[[nodiscard]] const std::vector<std::string>& compiler();
// Everything about the compiler, this CPU and the glue that can change a library.
[[nodiscard]] const std::string& compiler_digest();
void compile_model(const CompileJob& job);

}  // namespace bitexact
