// Icarus Verilog as a judge that shares nothing with Verilator.
#pragma once

#include "tb/tests/support.hpp"

namespace bitexact::test {

// Compiles in `folder` and, if that works, simulates there. Gives the last step.
[[nodiscard]] inline Finished run_icarus(const fs::path& folder, const Words& arguments) {
  const Words compile = followed_by({need_program("iverilog"), "-g2012", "-o", "icarus.vvp"}, arguments);
  const Finished compiled = run_command({.words = compile, .folder = folder, .seconds = 600});
  if (compiled.status != 0) return compiled;
  return run_command({.words = {"vvp", "-n", "icarus.vvp"}, .folder = folder, .seconds = 600});
}

struct BenchRun {
  std::string verdict;  // The last line.
  std::string output;
};

// Runs the bench that was exported to the folder "bench".
[[nodiscard]] inline BenchRun run_bench(const Workspace& work, const Words& arguments = {}) {
  const Finished run = run_icarus(work.path() / "bench", followed_by({"-s", "bench", "-f", "files.f"}, arguments));
  const Words lines = split(run.output, "\n");
  return {.verdict = lines.empty() ? "" : lines.back(), .output = run.output};
}

// `bitexact export ARGUMENTS --out bench`, and then run_bench().
[[nodiscard]] inline BenchRun export_and_run(const Workspace& work, Words arguments) {
  arguments.insert(arguments.begin(), "export");
  arguments.insert(arguments.end(), {"--out", "bench"});
  const Run exported = work.run(arguments);
  INFO(join(arguments, " ") << "\n" << exported.output);
  REQUIRE(exported.status == exit_pass);
  return run_bench(work);
}

}  // namespace bitexact::test
