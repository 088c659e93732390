#include "tb/dut/elaborate.hpp"

#include <set>

#include "tb/dut/manifest.hpp"
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/missing.hpp"
#include "tb/dut/probe.hpp"
#include "tb/dut/seal.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/progress.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

// The JSON dump is there from 5.022 on, but says only since 5.044 which types are signed. That is the last with XML.
constexpr int first_with_json = 5044;
constexpr const char* verilog_2005 = "+1364-2005ext+v";

std::set<fs::path> files_read(const Sources& sources, const fs::path& folder) {
  std::set<fs::path> read(sources.files.begin(), sources.files.end());
  for (const std::string& line : split(read_file(folder / "Vmodel__verFiles.dat"), "\n")) {
    if (!line.starts_with("S ") || line.ends_with("verilator_bin\"")) continue;
    const std::size_t start = line.rfind(" \"") + 2;
    read.insert(sources.folder / unaliased(sources, line.substr(start, line.size() - start - 1)));
  }
  return read;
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

// Runs Verilator. Where it fails, tries what would let it read the sources, and leaves what helped in `repairs`.
Finished run_with_repairs(const Sources& sources, const fs::path& folder, const Words& plain, Words& repairs) {
  const auto run_with = [&](const Words& more) {
    Words options = plain;
    options.insert(options.end(), more.begin(), more.end());
    return run_verilator(sources, folder, options);
  };
  static const Regex unknown_code(
      R"(Unknown (?:(?:verilator lint(?:_off)? message|error) code: '?|warning specified: -Wno-)(\w+))",
      Regex::Case::any);
  Finished run = run_with(repairs);
  for (std::size_t known = 0; run.status != 0; known = repairs.size()) {
    for (const Regex::Groups& code : unknown_code.search_all(run.output)) {
      const std::string option = future_code + code[1];
      if (std::ranges::count(repairs, option) == 0) repairs.push_back(option);
    }
    if (repairs.size() == known) break;
    run = run_with(repairs);
  }
  if (run.status == 0 ||
      std::ranges::none_of(sources.files, [](const fs::path& file) { return file.extension() == ".v"; }))
    return run;
  // Older Verilog may use a word such as `bit` or `final` as a name.
  repairs.emplace_back(verilog_2005);
  const Finished retry = run_with(repairs);
  const bool only_lacks = tells_of_missing(retry.output) && retry.output.find("syntax error") == std::string::npos;
  return retry.status == 0 || only_lacks ? retry : run;
}

// Verilator would warn, and take the first.
void refuse_second_definition(const std::string& warnings) {
  static const Regex twice(R"(^%Warning-MODDUP: (.*):(\d+):\d+: Duplicate declaration of (.*)$)");
  static const Regex first(R"(^\s*(.*:\d+):\d+: \.\.\. Location of original)");
  std::optional<std::pair<Place, std::string>> found;
  for (const std::string& line : split(warnings, "\n")) {
    if (!found && line.starts_with("%Warning-MODDUP")) {
      if (const auto groups = twice.search(line))
        found = {{groups->at(1), std::stoi(groups->at(2))}, replace_all(groups->at(3), ":", "")};
    } else if (found && line.find("Location of original") != std::string::npos) {
      const auto groups = first.search(line);
      if (!groups) continue;
      throw InputError(found->first, fmt::format("{} is defined twice: here, and at {}", found->second, groups->at(1)),
                       "leave one of the two out of `sources`");
    }
  }
}

// The files that a dump leaves in its folder. The manifest comes last.
Words products() {
  Words names =
      verilator().number >= first_with_json ? Words{"Vmodel.tree.json", "Vmodel.tree.meta.json"} : Words{"Vmodel.xml"};
  names.insert(names.end(), {"probe", "warnings", "repairs", "manifest"});
  return names;
}

// False if a file changed meanwhile.
bool dump(const Sources& sources, const fs::path& folder) {
  // Without -O0, signals that a design file may want to watch are optimised out of the dump.
  Words options{verilator().number >= first_with_json ? "--json-only" : "--xml-only", "-O0", "--skip-identical"};
  options.emplace_back("-Wwarn-SELRANGE");  // Only this tells of a constant part outside its range.
  const std::string probe = probe_text(sources);
  write_file(folder / "probe", probe);
  Sources probed = sources;
  if (probe.empty()) {
    if (!sources.top.empty()) options.insert(options.end(), {"--top-module", sources.top});
  } else {
    probed.files.push_back(folder / (digest_of(probe) + ".sv"));
    if (!fs::exists(probed.files.back())) write_file(probed.files.back(), probe);
    options.insert(options.end(), {"--top-module", probe_module});
  }
  if (probe.empty() || has_parameters(probe)) {
    for (const ParameterValue& parameter : sources.parameters)
      options.push_back(fmt::format("-G{}={}", parameter.name, parameter.literal));
  }
  for (const char* stale : {"manifest", "Vmodel__verFiles.dat"}) fs::remove(folder / stale);
  write_file(folder / "warnings", "");
  const auto started = fs::last_write_time(folder / "warnings");

  Words repairs;
  const Finished run = run_with_repairs(probed, folder, options, repairs);
  const bool lacks_parameter = run.output.find("from the command line were not found") != std::string::npos ||
                               (!probe.empty() && run.output.find("PINNOTFOUND") != std::string::npos);
  if (lacks_parameter && !sources.parameters.empty()) refuse_unknown_parameters(sources);
  if (run.output.find("Specified --top-module") != std::string::npos) refuse_unknown_top(sources);
  refuse_second_definition(run.output);
  if (run.status != 0) refuse_missing(run.output, sources);
  expect_success(run, sources);
  write_file(folder / "warnings", run.output);
  write_file(folder / "repairs", join(repairs, "\n"));

  const std::optional<std::string> manifest = manifest_of(probed, files_read(probed, folder), started);
  if (manifest) write_file(folder / "manifest", *manifest);
  return manifest.has_value();
}

// The same whether or not the repairs have been added.
std::string key_of(Sources sources) {
  std::erase_if(sources.verilator_args,
                [](const std::string& word) { return word == verilog_2005 || word.starts_with(future_code); });
  std::string key = describe(sources);
  for (const ParameterValue& parameter : sources.parameters)
    key += fmt::format("{}={}\n", parameter.name, parameter.literal);
  return key;
}

fs::path folder_of(const Sources& sources) { return cache_entry(Shelf::netlists, digest_of(key_of(sources))); }

struct Dump {
  SyntaxTree tree;
  std::string warnings, manifest, probe;
};

Dump current_dump(Sources& sources) {
  const fs::path folder = folder_of(sources);
  const Waiting waiting("building: Verilator elaborates the design");
  const FileLock lock(folder / "lock");
  const bool is_kept =
      std::ranges::all_of(products(), [&](const std::string& name) { return is_sealed(folder / name); }) &&
      is_current(read_file(folder / "manifest"));
  if (!is_kept) fs::remove(folder / "manifest.seal");
  for (int attempt = 0; !is_kept && !dump(sources, folder); ++attempt) {
    if (attempt == 3)
      throw InputError("the sources keep changing while Verilator reads them", "run again when they are saved");
  }
  for (const std::string& repair : split(read_file(folder / "repairs"))) {
    if (std::ranges::count(sources.verilator_args, repair) == 0) sources.verilator_args.push_back(repair);
  }
  SyntaxTree tree = verilator().number >= first_with_json
                        ? read_json_tree(folder / "Vmodel.tree.json", folder / "Vmodel.tree.meta.json")
                        : read_xml_tree(folder / "Vmodel.xml");
  for (auto& [id, file] : tree.files) file = unaliased(sources, file);
  // Verilator does not notice a full disk, so its dump counts as whole only now that it has been read.
  for (const std::string& name : is_kept ? Words{} : products()) seal(folder / name);
  if (!is_kept) trim_cache();
  return {std::move(tree), read_file(folder / "warnings"), read_file(folder / "manifest"), read_file(folder / "probe")};
}

// The contents alone, in an order that does not depend on where the files lie.
std::string content_digest(const std::string& manifest) {
  std::set<std::string> contents;
  for (const std::string& line : split(manifest, "\n")) contents.insert(line.substr(0, line.find(' ')));
  contents.erase("absent");
  return digest_of(join(contents));
}

}  // namespace

Netlist elaborate(Sources& sources) {
  const Dump dump = current_dump(sources);
  Netlist netlist = netlist_of(dump.tree);
  netlist.warnings = dump.warnings;
  netlist.digest = digest_of(key_of(sources) + dump.manifest);
  netlist.content_digest = content_digest(dump.manifest);
  find_hazards(sources, dump.tree, netlist);
  if (!dump.probe.empty()) look_through_probe(sources, dump.tree, dump.probe, netlist);
  return netlist;
}

SyntaxTree syntax_tree_of(Sources& sources, std::string* manifest) {
  Dump dump = current_dump(sources);
  if (manifest != nullptr) *manifest = dump.manifest;
  return std::move(dump.tree);
}

void expect_unchanged(const Sources& sources, const Netlist& netlist) {
  const fs::path folder = folder_of(sources);
  const FileLock lock(folder / "lock");
  const std::string manifest = fs::exists(folder / "manifest") ? read_file(folder / "manifest") : "";
  if (digest_of(key_of(sources) + manifest) != netlist.digest || !is_current(manifest))
    throw InputError("the sources changed during the build", "run again");
}

Design load_design(const fs::path& path, const Overrides& overrides) {
  DesignFile file = read_design_file(path, overrides);
  Netlist netlist = elaborate(file.sources);
  return bind(std::move(file), std::move(netlist));
}

fs::path built_in_engine() { return fs::weakly_canonical(resource_folder() / "rtl/bx_engine.toml"); }

}  // namespace bitexact
