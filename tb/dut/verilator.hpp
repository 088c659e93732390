// Running Verilator on a design's sources.
#pragma once

#include <string>
#include <vector>

#include "tb/design/sources.hpp"
#include "tb/support/process.hpp"

namespace bitexact {

struct Verilator {
  fs::path program;
  std::string version;  // The line that --version prints.
  int number = 0;       // 5006 for 5.006.
};

// Before a lint code, the option that makes Verilator accept it from a newer version.
inline constexpr const char* future_code = "-Wfuture-";

// Verilator refuses the sources.
struct BuildError : InputError {
  using InputError::InputError;
};

// The one on PATH. Throws InputError if there is none, or it is too old.
[[nodiscard]] const Verilator& verilator();
// The folder that has its include/.
[[nodiscard]] const fs::path& verilator_root();

// Runs Verilator on the sources, with its output in `folder`. Parameters and the top module are left to `options`.
// The output has the user's own paths and none of Verilator's advice and statistics.
[[nodiscard]] Finished run_verilator(const Sources& sources, const fs::path& folder,
                                     const std::vector<std::string>& options);
// The command behind that, for a caller that needs its output as it is.
[[nodiscard]] Command verilator_command(const Sources& sources, const fs::path& folder,
                                        const std::vector<std::string>& options);
// The text after the preprocessor, with `line directives. Throws BuildError.
[[nodiscard]] std::string preprocessed(const Sources& sources, bool keep_comments);
// Throws BuildError with the errors of a run that failed.
void expect_success(const Finished& run, const Sources& sources);
// Whether the arguments have that file read as Verilog, not as SystemVerilog.
[[nodiscard]] bool is_older_verilog(const Sources& sources, const fs::path& file);
// A path that run_verilator gave to Verilator, as the user knows it.
[[nodiscard]] std::string unaliased(const Sources& sources, std::string text);
// Everything about the sources, other than the files' contents and the parameters, that can change a model.
[[nodiscard]] std::string describe(const Sources& sources);

}  // namespace bitexact
