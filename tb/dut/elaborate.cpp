#include "tb/dut/elaborate.hpp"

#include <set>

#include "tb/dut/syntax_tree.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr int first_with_json = 5022;
constexpr const char* verilog_2005 = "+1364-2005ext+v";

// The files that Verilator read, and every path where a new file would be found instead of one of them.
std::set<fs::path> watched_paths(const Sources& sources, const fs::path& folder) {
  std::set<fs::path> read(sources.files.begin(), sources.files.end());
  for (const std::string& line : split(read_file(folder / "Vmodel__verFiles.dat"), "\n")) {
    if (!line.starts_with("S ") || line.ends_with("verilator_bin\"")) continue;
    const std::size_t start = line.rfind(" \"") + 2;
    read.insert(sources.folder / unaliased(sources, line.substr(start, line.size() - start - 1)));
  }
  std::set<fs::path> searched(sources.include_dirs.begin(), sources.include_dirs.end()), watched = read;
  searched.insert(sources.folder);
  for (const fs::path& file : read) searched.insert(file.parent_path());
  for (const fs::path& file : read) {
    if (std::ranges::count(sources.files, file) > 0) continue;
    for (const fs::path& found_in : searched) {
      const std::string prefix = found_in / "";
      if (!file.string().starts_with(prefix)) continue;
      for (const fs::path& other : searched) {
        const fs::path twin = other / file.string().substr(prefix.size());
        watched.insert({twin, fs::path(twin).replace_extension(".v"), fs::path(twin).replace_extension(".sv")});
      }
    }
  }
  return watched;
}

bool is_current(const std::string& manifest) {
  return std::ranges::all_of(split(manifest, "\n"), [](const std::string& line) {
    const std::size_t gap = line.find(' ');
    return digest_of_file(line.substr(gap + 1)) == line.substr(0, gap);
  });
}

void refuse_unknown_parameters(const Sources& sources) {
  Sources plain = sources;
  plain.parameters.clear();
  const Netlist netlist = elaborate(plain);
  std::vector<std::string> names;
  for (const Parameter& parameter : netlist.top_module().parameters) {
    if (!parameter.local) names.push_back(parameter.name);
  }
  for (const ParameterValue& parameter : sources.parameters) {
    if (std::ranges::count(names, parameter.name) > 0) continue;
    throw InputError(
        parameter.place, fmt::format("module '{}' has no parameter '{}' that can be set", netlist.top, parameter.name),
        names.empty() ? "remove it"
                      : fmt::format("the nearest is '{}'; it has {}", nearest(parameter.name, names), join(names)));
  }
}

[[noreturn]] void refuse_unknown_top(const Sources& sources) {
  Sources plain = sources;
  plain.top.clear();
  plain.parameters.clear();
  throw InputError(sources.top_place, fmt::format("the sources have no module '{}'", sources.top),
                   fmt::format("their top module seems to be '{}'", elaborate(plain).top));
}

// Leaves the dump, the warnings and the manifest in `folder`. False if a file changed meanwhile.
bool dump(const Sources& sources, const fs::path& folder) {
  // Without -O0, signals that a design file may want to watch are optimised out of the dump.
  std::vector<std::string> options{verilator().number >= first_with_json ? "--json-only" : "--xml-only", "-O0",
                                   "--skip-identical"};
  if (!sources.top.empty()) options.insert(options.end(), {"--top-module", sources.top});
  for (const ParameterValue& parameter : sources.parameters)
    options.push_back(fmt::format("-G{}={}", parameter.name, parameter.literal));
  for (const char* stale : {"manifest", "Vmodel__verFiles.dat", "verilog-2005"}) fs::remove(folder / stale);
  write_file(folder / "warnings", "");
  const auto started = fs::last_write_time(folder / "warnings");

  Finished run = run_verilator(sources, folder, options);
  if (run.output.find("from the command line were not found") != std::string::npos) refuse_unknown_parameters(sources);
  if (run.output.find("Specified --top-module") != std::string::npos) refuse_unknown_top(sources);
  if (run.status != 0 &&
      std::ranges::any_of(sources.files, [](const fs::path& file) { return file.extension() == ".v"; })) {
    // Older Verilog may use a word such as `bit` or `final` as a name.
    options.emplace_back(verilog_2005);
    if (Finished retry = run_verilator(sources, folder, options); retry.status == 0) {
      run = std::move(retry);
      write_file(folder / "verilog-2005", "");
    }
  }
  expect_success(run, sources);
  write_file(folder / "warnings", run.output);

  std::string manifest;
  for (const fs::path& path : watched_paths(sources, folder)) {
    manifest += fmt::format("{} {}\n", digest_of_file(path), path.string());
    std::error_code absent;
    const auto changed = fs::last_write_time(path, absent);
    if (!absent && !fs::is_directory(path) && changed >= started && changed <= fs::file_time_type::clock::now())
      return false;
  }
  write_file(folder / "manifest", manifest);
  return true;
}

}  // namespace

Netlist elaborate(Sources& sources) {
  Sources asked = sources;
  std::erase(asked.verilator_args, verilog_2005);
  std::string key = describe(asked);
  for (const ParameterValue& parameter : sources.parameters)
    key += fmt::format("{}={}\n", parameter.name, parameter.literal);
  const fs::path folder = cache_folder() / "netlists" / digest_of(key);
  make_folder(folder);
  const FileLock lock(folder / "lock");
  if (!fs::exists(folder / "manifest") || !is_current(read_file(folder / "manifest"))) {
    for (int attempt = 0; !dump(sources, folder); ++attempt) {
      if (attempt == 3)
        throw InputError("the sources keep changing while Verilator reads them", "run again when they are saved");
    }
  }
  if (fs::exists(folder / "verilog-2005") && asked.verilator_args == sources.verilator_args)
    sources.verilator_args.emplace_back(verilog_2005);

  SyntaxTree tree = verilator().number >= first_with_json
                        ? read_json_tree(folder / "Vmodel.tree.json", folder / "Vmodel.tree.meta.json")
                        : read_xml_tree(folder / "Vmodel.xml");
  for (auto& [id, file] : tree.files) file = unaliased(sources, file);
  Netlist netlist = netlist_of(tree);
  netlist.warnings = read_file(folder / "warnings");
  netlist.digest = digest_of(key + read_file(folder / "manifest"));
  return netlist;
}

Design load_design(const fs::path& path, const Overrides& overrides) {
  DesignFile file = read_design_file(path, overrides);
  Netlist netlist = elaborate(file.sources);
  return bind(std::move(file), std::move(netlist));
}

fs::path built_in_engine() { return fs::weakly_canonical(resource_folder() / "rtl/bx_engine.toml"); }

}  // namespace bitexact
