#include "tb/dut/verilator.hpp"

#include <cstdio>
#include <cstring>
#include <map>

#include "tb/dut/missing.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr int oldest_version = 5006, first_with_no_std = 5008;
constexpr std::size_t most_text_bytes = 2048 * mebibyte;
constexpr std::size_t most_message_lines = 60;
// Verilator makes and frees millions of small nodes. These settings of glibc's allocator save it a fifth of its time.
constexpr const char* allocator_settings =
    "GLIBC_TUNABLES=glibc.malloc.tcache_count=60000:glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216";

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

// A .vlt file gets no leave to name a newer code, so Verilator is given a copy without the lines that do.
fs::path without_future_codes(const fs::path& file, const std::vector<std::string>& words) {
  if (file.extension() != ".vlt") return file;
  const std::string original = read_file(file);
  std::string text = original;
  for (const std::string& word : words) {
    const std::string code = word.starts_with(future_code) ? word.substr(std::strlen(future_code)) : "";
    if (is_identifier(code)) text = Regex("lint_o(ff|n)\\s+-(rule|msg)\\s+" + code + "\\b.*").replace(text, "");
  }
  if (text == original) return file;
  fs::path copy = cache_folder() / "waivers" / (digest_of(text) + ".vlt");
  make_folder(copy.parent_path());
  if (digest_of_file(copy) != digest_of(text)) write_file(copy, text);
  return copy;
}

bool is_noise(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with("- V e r i l") || line.starts_with("- Verilator:") ||
         line.starts_with("... For warning description") || line.starts_with("... For error description") ||
         line.starts_with("... Use \"/* verilator lint_off") || line.starts_with("... See the manual") ||
         line.starts_with("%Error: Exiting due to") || line.starts_with("%Error: Command Failed") ||
         line.starts_with("%Warning-DEPRECATED: Option --xml-only");
}

}  // namespace

const Verilator& verilator() {
  static const Verilator found = find_verilator();
  return found;
}

const fs::path& verilator_root() {
  static const fs::path root(trim(run_command({{verilator().program, "--getenv", "VERILATOR_ROOT"}}).output));
  return root;
}

Command verilator_command(const Sources& sources, const fs::path& folder, const std::vector<std::string>& options) {
  std::vector<std::string> words{verilator().program, "--Mdir",   alias_of(folder),     "--prefix", "Vmodel",
                                 "-Wno-fatal",        "--assert", "--relative-includes"};
  for (const fs::path& path : sources.include_dirs) words.push_back("-I" + alias_of(path).string());
  for (const std::string& define : sources.defines) words.push_back("-D" + define);
  for (const fs::path& path : sources.library_files) words.insert(words.end(), {"-v", alias_of(path)});
  std::vector<std::string> all_options = sources.verilator_args;
  all_options.insert(all_options.end(), options.begin(), options.end());
  for (const std::string& argument : sources.verilator_args) {
    const bool is_newer_waiver = argument.starts_with("-Wno-") &&
                                 std::ranges::count(all_options, replace_all(argument, "-Wno-", future_code)) > 0;
    if (!is_newer_waiver) words.push_back(argument);
  }
  words.emplace_back("--no-timing");  // After the user's options: the harness has no time between clock edges.
  for (const fs::path& path : sources.files) words.push_back(alias_of(without_future_codes(path, all_options)));
  words.insert(words.end(), options.begin(), options.end());
  Command command{.words = words, .folder = sources.folder};
  if (std::getenv("GLIBC_TUNABLES") == nullptr) command.environment.emplace_back(allocator_settings);
  return command;
}

Finished run_verilator(const Sources& sources, const fs::path& folder, const std::vector<std::string>& options) {
  Finished run = run_command(verilator_command(sources, folder, options));
  std::vector<std::string> lines = split(unaliased(sources, run.output), "\n");
  std::erase_if(lines, is_noise);
  run.output = replace_all(join(lines, "\n"), " " + (fs::current_path() / "").string(), " ");
  return run;
}

std::string preprocessed(const Sources& sources, bool keep_comments) {
  const ScratchFolder scratch;
  const fs::path file = scratch.path() / "text";
  std::vector<std::string> options{"-E"};
  if (keep_comments) options.emplace_back("--pp-comments");
  if (verilator().number >= first_with_no_std) options.emplace_back("--no-std");
  // The text goes to a file, apart from the warnings.
  Command command = verilator_command(sources, scratch.path(), options);
  command.words.insert(command.words.begin(), {"sh", "-c", R"(exec "$@" > "$0")", file});
  Finished run = run_command(command);
  run.output = unaliased(sources, run.output);
  if (run.status != 0) refuse_missing(run.output, sources);
  expect_success(run, sources);
  return read_file(file, most_text_bytes);
}

bool is_older_verilog(const Sources& sources, const fs::path& file) {
  bool by_default = false;
  std::optional<bool> by_extension;
  const std::string* before = nullptr;
  // A header is read as the file that includes it is.
  const std::string extension = file.extension() == ".vh"    ? ".v"
                                : file.extension() == ".svh" ? ".sv"
                                                             : file.extension();
  for (const std::string& argument : sources.verilator_args) {
    if (before != nullptr && before->ends_with("-language")) by_default = argument.starts_with("1364");
    const std::size_t mark = argument.find("ext+");
    if (argument.starts_with('+') && !argument.starts_with("+libext") && mark != std::string::npos &&
        "." + replace_all(argument.substr(mark + 4), ".", "") == extension)
      by_extension = argument.starts_with("+1364") || argument.starts_with("+verilog");
    before = &argument;
  }
  return by_extension.value_or(by_default);
}

void expect_success(const Finished& run, const Sources& sources) {
  if (run.status == 0) return;
  std::vector<std::string> errors;
  bool in_warning = false;
  for (const std::string& line : split(run.output, "\n")) {
    if (line.starts_with('%')) in_warning = line.starts_with("%Warning");
    if (!in_warning && errors.size() < most_message_lines) errors.push_back(line);
  }
  throw BuildError(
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
  for (const std::string& top : sources.extra_tops) add('t', top);
  for (const auto& [port, parameters] : sources.interfaces) {
    for (const ParameterValue& parameter : parameters) add('p', port + "." + parameter.name + "=" + parameter.literal);
  }
  return text;
}

}  // namespace bitexact
