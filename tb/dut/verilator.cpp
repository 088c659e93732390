#include "tb/dut/verilator.hpp"

#include <cstdio>
#include <map>

#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr int oldest_version = 5006;
constexpr std::size_t most_message_lines = 60;

Verilator find_verilator() {
  Verilator found{need_program("verilator")};
  found.version = trim(run_command({{found.program, "--version"}}).output);
  int major = 0, minor = 0;
  const std::size_t start = std::min(found.version.find("Verilator"), found.version.size());
  if (std::sscanf(&found.version[start], "Verilator %d.%d", &major, &minor) == 2) found.number = major * 1000 + minor;
  if (found.number < oldest_version) {
    throw InputError(
        fmt::format("Verilator 5.006 or newer is needed, and '{}' says: {}", found.program.string(), found.version),
        "`bitexact doctor` says how to get one");
  }
  return found;
}

// Verilator 5.006 cuts a path at its first blank in messages, and every version expands a $ in one. Such a path goes
// to Verilator as a link in the cache.
fs::path alias_of(const fs::path& path) {
  const auto awkward = [](const fs::path& name) {
    return name.string().find_first_of(" \t$\"\\") != std::string::npos;
  };
  if (!awkward(path)) return path;
  if (!awkward(path.filename()) && fs::is_regular_file(path)) return alias_of(path.parent_path()) / path.filename();
  const std::string extension = awkward(path.extension()) ? "" : path.extension().string();
  fs::path link = cache_folder() / "links" / (digest_of(path.string()) + extension);
  make_folder(link.parent_path());
  std::error_code exists_already;
  fs::create_symlink(path, link, exists_already);
  return link;
}

bool is_noise(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with("- V e r i l") || line.starts_with("- Verilator:") ||
         line.starts_with("... For warning description") || line.starts_with("... For error description") ||
         line.starts_with("... Use \"/* verilator lint_off") || line.starts_with("... See the manual") ||
         line.starts_with("%Error: Exiting due to") || line.starts_with("%Error: Command Failed");
}

}  // namespace

const Verilator& verilator() {
  static const Verilator found = find_verilator();
  return found;
}

Command verilator_command(const Sources& sources, const fs::path& folder, const std::vector<std::string>& options) {
  std::vector<std::string> words{verilator().program, "--Mdir",   alias_of(folder),     "--prefix", "Vmodel",
                                 "-Wno-fatal",        "--assert", "--relative-includes"};
  for (const fs::path& path : sources.include_dirs) words.push_back("-I" + alias_of(path).string());
  for (const std::string& define : sources.defines) words.push_back("-D" + define);
  for (const fs::path& path : sources.library_files) words.insert(words.end(), {"-v", alias_of(path)});
  words.insert(words.end(), sources.verilator_args.begin(), sources.verilator_args.end());
  words.emplace_back("--no-timing");  // After the user's options: the harness has no time between clock edges.
  for (const fs::path& path : sources.files) words.push_back(alias_of(path));
  words.insert(words.end(), options.begin(), options.end());
  return {words, sources.folder};
}

Finished run_verilator(const Sources& sources, const fs::path& folder, const std::vector<std::string>& options) {
  Finished run = run_command(verilator_command(sources, folder, options));
  std::vector<std::string> lines = split(unaliased(sources, run.output), "\n");
  std::erase_if(lines, is_noise);
  run.output = replace_all(join(lines, "\n"), " " + (fs::current_path() / "").string(), " ");
  return run;
}

void expect_success(const Finished& run, const Sources& sources) {
  if (run.status == 0) return;
  std::vector<std::string> errors;
  bool in_warning = false;
  for (const std::string& line : split(run.output, "\n")) {
    if (line.starts_with('%')) in_warning = line.starts_with("%Warning");
    if (!in_warning && errors.size() < most_message_lines) errors.push_back(line);
  }
  throw InputError(
      fmt::format("Verilator cannot build {}:\n{}", sources.top.empty() ? "the sources" : "'" + sources.top + "'",
                  errors.empty() ? fmt::format("it ended with status {}", run.status) : join(errors, "\n")));
}

std::string unaliased(const Sources& sources, std::string text) {
  for (const auto* paths : {&sources.files, &sources.library_files, &sources.include_dirs}) {
    for (const fs::path& path : *paths) {
      const fs::path alias = alias_of(path);
      if (alias == path) continue;
      text = replace_all(text, alias.string(), path.string());
      if (alias.filename() == path.filename())
        text = replace_all(text, alias.parent_path().string(), path.parent_path().string());
    }
  }
  return text;
}

std::string describe(const Sources& sources) {
  std::string text = fmt::format("{}\n{}\n{}\n{}\n", verilator().program.string(), verilator().version,
                                 sources.folder.string(), sources.top);
  const auto add = [&](char kind, const std::string& item) {
    text += fmt::format("{}{}:{}\n", kind, item.size(), item);
  };
  for (const fs::path& path : sources.files) add('f', path);
  for (const fs::path& path : sources.library_files) add('l', path);
  for (const fs::path& path : sources.include_dirs) add('i', path);
  for (const std::string& define : sources.defines) add('d', define);
  for (const std::string& argument : sources.verilator_args) add('a', argument);
  return text;
}

}  // namespace bitexact
