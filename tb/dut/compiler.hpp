// Compiles Verilator's C++ into a shared library. The runtime and the precompiled headers are built once and cached.
#pragma once

#include <string>
#include <vector>

#include "tb/support/text.hpp"

namespace bitexact {

struct CompileJob {
  fs::path folder;                   // Has what Verilator wrote.
  std::vector<std::string> defines;  // For the model and the glue, as -DNAME=VALUE.
  std::string glue;                  // The text of the file that includes glue.inc.
  bool optimised = true;
  fs::path library;
};

// The words that start the compiler: $CXX, or g++. Throws InputError if it is not there.
[[nodiscard]] const std::vector<std::string>& compiler();
// Everything about the compiler, this CPU and the glue that can change a library.
[[nodiscard]] const std::string& compiler_digest();
void compile_model(const CompileJob& job);

}  // namespace bitexact
