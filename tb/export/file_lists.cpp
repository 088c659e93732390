#include "tb/export/file_lists.hpp"

#include "tb/design/named_files.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/paths.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

// The simulators' lists share no way of quoting.
bool needs_no_quotes(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(
      text, [&](char letter) { return is_word_letter(letter) || punctuation.find(letter) != std::string_view::npos; });
}

// The path itself, or one through a link in `folder`.
std::string listable(const fs::path& path, const fs::path& folder) {
  constexpr std::string_view in_paths = "-./@,";
  if (needs_no_quotes(path.string(), in_paths)) return path;
  const std::string extension = needs_no_quotes(path.extension().string(), in_paths) ? path.extension() : "";
  const fs::path link = fs::path("links") / (digest_of(path.string()).substr(0, 12) + extension);
  make_folder(folder / "links");
  if (!fs::is_symlink(folder / link)) fs::create_symlink(path, folder / link);
  return link;
}

std::vector<fs::path> include_folders(const Sources& sources, const std::vector<fs::path>& included) {
  std::vector<fs::path> folders = sources.include_dirs;
  if (included.empty()) return folders;
  // Verilator goes on to the folder that it runs in, and then to that of the including file.
  const auto add = [&](const fs::path& folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  add(sources.folder);
  for (const auto* files : {&sources.files, &sources.library_files, &included}) {
    for (const fs::path& file : *files) add(file.parent_path());
  }
  return folders;
}

void copy_into(ResultsFolder& folder, const DataFile& data) {
  if (std::error_code absent;
      fs::equivalent(data.path, folder.path() / data.name, absent) && !fs::is_symlink(data.path))
    return;
  const std::string content = read_file(data.path);
  if (data.name.has_parent_path()) {
    ResultsFolder(folder.path() / data.name.parent_path()).write(data.name.filename(), content);
  } else {
    folder.write(data.name, content);
  }
}

}  // namespace

void list_library_modules(Design& design) {
  for (const fs::path& file : named_files(design.sources).modules) {
    const std::string name = file.stem();
    // Verilator appends the parameters to the name of a module that has some.
    const auto is_it = [&](const auto& module) {
      return module.first == name || module.first.starts_with(name + "__");
    };
    if (std::ranges::any_of(design.netlist.modules, is_it)) design.sources.files.push_back(file);
  }
}

Words place_data_files(Sources& sources, ResultsFolder& folder) {
  std::map<fs::path, std::string> changed;
  for (const DataFile& data : named_files(sources).data) {
    if (data.name.is_absolute()) continue;
    if (*data.name.begin() != "..") {
      copy_into(folder, data);
      continue;
    }
    if (std::error_code absent; fs::equivalent(data.path, folder.path() / data.name, absent)) continue;
    const auto with_whole_path = [&](const std::string& text) {
      const std::string whole = to_toml((sources.folder / data.literal).string());
      return replace_all(text, '"' + data.literal + '"', whole);
    };
    if (data.named_in.empty()) {
      for (std::string& define : sources.defines) define = with_whole_path(define);
      for (ParameterValue& parameter : sources.parameters) parameter.literal = with_whole_path(parameter.literal);
    } else if (std::ranges::count(sources.files, data.named_in) > 0) {
      if (!changed.contains(data.named_in)) changed[data.named_in] = read_file(data.named_in);
      changed[data.named_in] = with_whole_path(changed[data.named_in]);
    } else {
      throw InputError(
          {data.named_in},
          fmt::format("the design would not find '{}' from '{}'", data.name.string(), shown(folder.path())),
          fmt::format("export to a folder beside '{}'", shown(sources.folder)));
    }
  }
  Words notes;
  for (const auto& [file, text] : changed) {
    const std::string name = digest_of(file.string()).substr(0, 8) + "_" + file.filename().string();
    std::ranges::replace(sources.files, file, normal_path(fs::absolute(folder.write(name, text))));
    sources.include_dirs.push_back(file.parent_path());
    notes.push_back(
        fmt::format("'{}' reads a file from a folder above, so the bench has a copy of it with the whole path. "
                    "Export again when you change it.",
                    shown(file)));
  }
  return notes;
}

void write_file_lists(const Design& design, const Words& bench_files, ResultsFolder& folder) {
  const Sources& sources = design.sources;
  std::string options;
  std::string vivado_options;
  for (const fs::path& path : include_folders(sources, named_files(sources).included)) {
    options += fmt::format("+incdir+{}\n", listable(path, folder.path()));
    vivado_options += fmt::format(" -i {}", listable(path, folder.path()));
  }
  std::string macros;
  for (const std::string& define : sources.defines) {
    const std::size_t equals = std::min(define.find('='), define.size());
    if (needs_no_quotes(define, "=-.") && !define.ends_with('=')) {
      options += fmt::format("+define+{}\n", define);
      vivado_options += fmt::format(" -d {}", define);
    } else {
      macros += fmt::format("`define {} {}\n", define.substr(0, equals),
                            replace_all(define.substr(std::min(equals + 1, define.size())), "\n", "\\\n"));
    }
  }

  // The bench goes first, so that sources without a `timescale get its own.
  Words files = bench_files;
  if (!macros.empty()) files.push_back(folder.write("macros.sv", macros).filename());
  for (const fs::path& file : sources.files) {
    if (file.extension() != ".vlt") files.push_back(listable(file, folder.path()));
  }
  std::string list = options + join(files, "\n") + "\n";
  for (const fs::path& file : sources.library_files) {
    files.push_back(listable(file, folder.path()));
    list += fmt::format("-v {}\n", files.back());
  }
  folder.write("vivado.prj", fmt::format("sv work {}{}\n", join(files, " "), vivado_options));
  folder.write("files.f", list);
}

}  // namespace bitexact
