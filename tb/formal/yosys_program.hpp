// A Yosys that has the slang front end: the one on PATH, or else a pinned WebAssembly build from PyPI.
#pragma once

#include <optional>
#include <string>

#include "tb/support/python.hpp"

namespace bitexact::formal {

struct Yosys {
  Command command;   // Without arguments.
  std::string name;  // Such as "Yosys 0.71".

  // The script can count on seeing only `folder` and what is below it, by relative paths. 0 seconds is no limit.
  [[nodiscard]] Finished run(const fs::path& folder, const std::string& script, double seconds = 0) const;
};

// Nothing if there is none, or it has no read_slang.
[[nodiscard]] std::optional<Yosys> yosys_on_path();
[[nodiscard]] PythonEnvironment pinned_yosys();
// The first of those two. The second is installed and compiled here, if that has not been done.
[[nodiscard]] const Yosys& yosys();

}  // namespace bitexact::formal
