// Compiles Verilator's C++ into a shared library. The runtime, the precompiled headers and each object are cached.
#pragma once

#include <string>
#include <vector>

#include "tb/dut/units.hpp"
#include "tb/support/text.hpp"

namespace bitexact {

inline constexpr std::size_t most_compiler_output = 4000;  // Letters of it in a message.

struct CompileJob {
  fs::path folder;                          // Has what Verilator wrote.
  std::string prelude;                      // Lines that go before prefix.hpp in every unit,
  std::string headers;                      // and after it. Both are precompiled.
  std::string glue;                         // The lines that include glue.inc.
  Optimisation level = Optimisation::full;  // With `none`, it also goes without our changes to Verilator's headers.
  std::vector<std::string> link_words;      // The user's objects and libraries,
  fs::path link_folder;                     // whose paths count from here.
  fs::path library;
};

// The words that start the compiler: $CXX, or g++. Throws InputError if it is not there.
[[nodiscard]] const std::vector<std::string>& compiler();
// Everything about the compiler, this CPU and the glue that can change a library.
[[nodiscard]] const std::string& compiler_digest();
// Gives the level that it was built with, which may be more than was asked for.
Optimisation compile_model(const CompileJob& job);

}  // namespace bitexact
