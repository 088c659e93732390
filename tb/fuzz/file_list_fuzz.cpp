// Fuzzes .f file lists, in a small folder of sources.
#include <cstdlib>

#include "tb/design/sources.hpp"
#include "tb/fuzz/fuzz.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

const fs::path& project_folder() {
  static const ScratchFolder folder;
  static const fs::path project = [] {
    make_folder(folder.path() / "sub");
    for (const char* name : {"a.sv", "b c.v", "sub/d.sv"}) write_file(folder.path() / name, "");
    write_file(folder.path() / "sub/more.f", "d.sv\n");
    write_file(folder.path() / "loop.f", "-f loop.f\n");
    clearenv();
    setenv("DIR", "sub", 1);
    return folder.path();
  }();
  return project;
}

// The fuzzer must not read the rest of the machine, so a slash may only follow "sub" or be part of a comment.
bool stays_in_folder(std::string text) {
  for (const char* harmless : {"sub/", " // ", " /* ", " */ "}) text = replace_all(text, harmless, "_");
  return text.find('/') == std::string::npos && text.find("..") == std::string::npos;
}

}  // namespace

void read_fuzzed(std::string_view text) {
  if (!stays_in_folder(std::string(text))) return;
  Sources sources;
  sources.add_list(text, project_folder() / "files.f");
  for (const fs::path& file : sources.files) insist(file.is_absolute(), "sources have whole paths");
}

}  // namespace bitexact
