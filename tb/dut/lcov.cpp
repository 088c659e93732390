#include "tb/dut/lcov.hpp"

#include "tb/dut/verilator.hpp"
#include "tb/support/files.hpp"

namespace bitexact {

std::string lcov_text(const Sources& sources, const fs::path& folder) {
  constexpr std::size_t files_at_once = 1000;
  const fs::path tool = verilator().program.parent_path() / "verilator_coverage";
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) files.push_back(entry.path().filename());
  if (files.empty()) return {};
  while (!files.empty()) {
    Command merge{{tool, "--write", "merged", "--write-info", "merged.info"}, folder};
    if (fs::exists(folder / "merged")) merge.words.emplace_back("merged");
    for (std::size_t i = 0; i < files_at_once && !files.empty(); ++i, files.pop_back())
      merge.words.push_back(files.back());
    if (const Finished run = run_command(merge); run.status != 0)
      throw InputError("verilator_coverage failed: " + run.output, "check Verilator's installation");
  }
  return unaliased(sources, read_file(folder / "merged.info"));
}

}  // namespace bitexact
