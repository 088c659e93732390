// Helpers for tests that run the program as a user does.
#pragma once

#include <string>
#include <vector>

#include "tb/support/files.hpp"
#include "tb/support/process.hpp"
#include "tb/support/value.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact::test {

using Words = std::vector<std::string>;

[[nodiscard]] Words followed_by(Words words, const Words& more);

// A path in the repository.
[[nodiscard]] fs::path in_repository(const std::string& path);
[[nodiscard]] fs::path program();

// The end of a design file, for a module whose byte `q` should equal its byte `d`.
inline constexpr std::string_view byte_to_byte = R"([contract]
acc = "int8"
out = "int8"
[[input]]
acc = "d"
[[output]]
out = "q"
)";

// The first line of a vector file.
inline constexpr std::string_view vector_header =
    "acc,multiplier,shift,zero_point,qmin,qmax,recipe,rounding,overflow,expected\n";

struct Run {
  int status = 0;
  std::string output;  // stdout and stderr together.
  Value result;        // result.json, after run_for_result() or check().

  // Of result.failure; empty if there is none.
  [[nodiscard]] std::string failure(const std::string& key) const;
  // Whether the output has these words, wherever its lines break.
  [[nodiscard]] bool says(std::string_view words) const;
  // Of a coverage goal; "absent" if there is none of that name.
  [[nodiscard]] std::string status_of(std::string_view goal) const;
  // Such as count("raw", "mismatches").
  [[nodiscard]] Wide count(const std::string& table, const std::string& key) const {
    return result.at(table).at(key).integer();
  }
};

// A folder of its own for one test, in which the program runs.
class Workspace {
 public:
  [[nodiscard]] const fs::path& path() const { return folder_.path(); }
  // Makes the folders above it too. Gives the whole path.
  fs::path write(const std::string& name, std::string_view text) const;
  // The same for a program of these shell lines.
  fs::path write_script(const std::string& name, std::string_view lines) const;

  // Puts a `verilator` in the workspace that runs these shell lines, and then the real one, which is $REAL in them.
  // Gives the entry for `environment` that makes the program use it.
  [[nodiscard]] std::string intercept_verilator(const std::string& lines) const;

  // `environment` has entries of the form NAME=VALUE.
  [[nodiscard]] Run run(const Words& arguments, const Words& environment = {}) const;
  // Adds `--out out`, and reads the result.json that the command leaves there.
  [[nodiscard]] Run run_for_result(const Words& arguments) const;
  // `bitexact check DESIGN --no-wave --cases 2000 ...`; later options win.
  [[nodiscard]] Run check(const fs::path& design, const Words& arguments = {}) const;

 private:
  ScratchFolder folder_;
};

}  // namespace bitexact::test
