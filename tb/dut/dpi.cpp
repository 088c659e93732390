#include "tb/dut/dpi.hpp"

#include "tb/dut/compiler.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

// Verilator's makefile takes a .c file for C++, and other simulators for C. One that is written for the first says so.
bool is_plain_c(const fs::path& file) {
  return file.extension() == ".c" && read_file(file).find("extern \"C\"") == std::string::npos;
}

std::string run_compiler(const Sources& sources, const fs::path& file, const std::vector<std::string>& options) {
  Command command{compiler(), sources.folder};
  const fs::path include = verilator_root() / "include";
  command.words.insert(command.words.end(), {"-w", "-I" + include.string(), "-I" + (include / "vltstd").string()});
  command.words.insert(command.words.end(), sources.c_flags.begin(), sources.c_flags.end());
  command.words.insert(command.words.end(), options.begin(), options.end());
  command.words.insert(command.words.end(), {"-x", is_plain_c(file) ? "c" : "c++", file});
  const Finished run = run_command(command);
  if (run.status != 0)
    throw InputError(Place{file},
                     fmt::format("the compiler failed on this file:\n{}", run.output.substr(0, most_compiler_output)));
  return run.output;
}

}  // namespace

std::string dpi_digest(const Sources& sources) {
  std::string text = join(sources.c_flags);
  for (const std::string& flag : sources.link_flags) text += flag + digest_of_file(sources.folder / flag);
  for (const fs::path& file : sources.c_files) {
    // A rule for make, with every header but the system's. Those that Verilator has yet to write are absent.
    const std::string rule = replace_all(run_compiler(sources, file, {"-MM", "-MG"}), "\\ ", "\1");
    text += digest_of_file(file);
    for (const std::string& path : split(rule)) text += digest_of_file(sources.folder / replace_all(path, "\1", " "));
  }
  return digest_of(text);
}

std::vector<std::string> compile_dpi(const Sources& sources, const fs::path& folder) {
  if (!fs::exists(folder / "Vmodel__Dpi.h")) return {};
  write_file(folder / fmt::format("V{}__Dpi.h", sources.top), read_file(folder / "Vmodel__Dpi.h"));
  std::vector<std::string> words;
  for (const fs::path& file : sources.c_files) {
    words.push_back(folder / fmt::format("dpi{}.o", words.size()));
    run_compiler(sources, file, {"-fPIC", "-O2", "-I" + folder.string(), "-c", "-o", words.back()});
  }
  words.insert(words.end(), sources.link_flags.begin(), sources.link_flags.end());
  return words;
}

}  // namespace bitexact
