#include "tb/manual/session.hpp"

#include <algorithm>
#include <array>

#include "tb/support/files.hpp"
#include "tb/support/process.hpp"

namespace bitexact::manual {
namespace {

bool can_run_here(const std::string& command) {
  constexpr std::array starts{"sudo ",    "git ",    "cd bitexact",   "pip ",
                              "gtkwave ", ".ci/run", "bitexact wave", "build/bitexact wave"};
  return std::ranges::none_of(starts, [&](const char* start) { return command.starts_with(start); });
}

void copy_repository(const fs::path& repository, const fs::path& program, const fs::path& copy) {
  make_folder(copy / "build");
  fs::create_symlink(program, copy / "build/bitexact");
  for (const char* name : {"examples", "rtl", "regress.toml"})
    fs::copy(repository / name, copy / name, fs::copy_options::recursive);
  for (const char* name : {"scripts", "tb"}) fs::create_directory_symlink(repository / name, copy / name);
}

}  // namespace

std::vector<std::optional<Printed>> run_session(const std::vector<ShownCommand>& commands, const fs::path& repository,
                                                const fs::path& program) {
  const ScratchFolder scratch;
  const fs::path copy = scratch.path() / "bitexact";
  const auto record = [&](std::size_t index, const char* stream) {
    return (scratch.path() / fmt::format("{}.{}", index, stream)).string();
  };
  copy_repository(repository, program, copy);

  std::string script = "set -o pipefail\nPATH=$PWD/build:$PATH\n";
  script += fmt::format("make() {{ MAKEFLAGS= command make -C {} --dry-run MAKE=true \"$@\"; }}\n",
                        shell_word(repository.string()));
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!can_run_here(commands[i].text)) continue;
    script += fmt::format("eval {} </dev/null >{} 2>{}\necho $? >{}\n", shell_word(commands[i].text),
                          shell_word(record(i, "out")), shell_word(record(i, "err")), shell_word(record(i, "status")));
  }
  const Finished shell = run_command({.words = {"bash", "-c", script}, .folder = copy});
  if (shell.status != 0) throw InputError("the shell failed: " + shell.output);

  std::vector<std::optional<Printed>> results(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (!can_run_here(commands[i].text)) continue;
    const int status = std::stoi(read_file(record(i, "status")));
    const std::string output = read_file(record(i, "out"));
    const std::string everything = output + read_file(record(i, "err"));
    Lines lines = lines_of(replace_all(status == exit_bad_input ? everything : output, copy.string() + "/", ""));
    // Whether a command lasts long enough to show its progress depends on the machine.
    std::erase_if(lines, [](const std::string& line) {
      return line.starts_with("building: ") || line.starts_with("checking: ");
    });
    results[i] = {.status = status, .output = std::move(lines), .everything = everything};
  }
  return results;
}

}  // namespace bitexact::manual
