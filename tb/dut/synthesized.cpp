#include "tb/dut/synthesized.hpp"

#include "tb/dut/elaborate.hpp"
#include "tb/dut/manifest.hpp"
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/live_logic.hpp"
#include "tb/dut/meaning/source_text.hpp"
#include "tb/dut/seal.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/cache.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

using Words = std::vector<std::string>;

constexpr const char* revision = "4";  // Raise it with any change to how the text is made or compared.
constexpr std::size_t longest_pragma = 200;

// Whether a comment turns translation off or on, in any vendor's spelling.
std::optional<bool> turns_off(const Token& token) {
  static const Regex pragma(
      R"(^/[/*][/*\s]*(?:(?:synopsys|synthesis|pragma|cadence|ambit|exemplar|xilinx|altera|rtl_synthesis)\s+)?(?:translate[_ ]|synthesis_|(?:rtl_)?synthesis )(off|on)\b)",
      Regex::Case::any);
  if (token.kind != Token::Kind::comment) return std::nullopt;
  const auto groups = pragma.search(token.text.substr(0, longest_pragma));
  if (!groups) return std::nullopt;
  return lower_case(groups->at(1)) == "off";
}

// What the files do with macros.
struct Macros {
  std::set<std::string> open, expanded;  // Those that are defined where synthesis looks, and those that are used.
  // The definitions where it does not look, by the offset of each name.
  std::map<fs::path, std::map<std::size_t, std::string>> hidden;
};

void scan_macros(const fs::path& file, Macros& macros) {
  const std::string text = read_file(file, 4096 * mebibyte);
  bool is_off = false;
  Token before;
  for (std::string_view rest = text.find('`') == std::string::npos ? "" : std::string_view(text);
       !(rest = trim(rest)).empty();) {
    const Token token = first_token(rest);
    is_off = turns_off(token).value_or(is_off);
    if (token.text.starts_with('`')) macros.expanded.emplace(token.text.substr(1));
    if (before.is("`define") && is_off) macros.hidden[file].emplace(rest.data() - text.data(), token.text);
    if (before.is("`define") && !is_off) macros.open.emplace(token.text);
    before = token;
    rest.remove_prefix(token.text.size());
  }
}

// The file's text without its hidden definitions. One that is expanded, and has no other, must stay for that to work.
std::string without_hidden_macros(const fs::path& file, const Macros& macros) {
  std::string text = read_file(file, 4096 * mebibyte);
  const auto& hidden = macros.hidden.at(file);
  for (auto definition = hidden.rbegin(); definition != hidden.rend(); ++definition) {
    const auto& [offset, name] = *definition;
    if (macros.open.contains(name) || !macros.expanded.contains(name)) text.insert(offset + name.size(), "_hidden");
  }
  return fmt::format("`line 1 {} 0\n{}", to_json(file.string()), text);
}

// Some files define a macro such as SIMULATION only where synthesis does not look. Verilator preprocesses a file whole,
// so it reads a copy. That of a header lies in the first folder that is searched, under each name that it may go by.
void drop_hidden_macros(Sources& sources, const std::set<fs::path>& files, const fs::path& folder) {
  Macros macros;
  std::set<fs::path> searched(sources.include_dirs.begin(), sources.include_dirs.end());
  searched.insert(sources.folder);
  for (const fs::path& name : files) {
    const fs::path file = sources.folder / name;
    if (!fs::is_regular_file(file)) continue;
    scan_macros(file, macros);
    searched.insert(file.parent_path());
  }
  for (const auto& [file, definitions] : macros.hidden) {
    const std::string text = without_hidden_macros(file, macros);
    sources.include_dirs.push_back(file.parent_path());
    if (const auto listed = std::ranges::find(sources.files, file); listed != sources.files.end()) {
      *listed = folder / fmt::format("{}{}", listed - sources.files.begin(), file.extension().string());
      write_file(*listed, text);
    }
    for (const fs::path& start : searched) {
      const fs::path name = file.lexically_normal().lexically_relative(start.lexically_normal());
      const auto has_twin = [&](const fs::path& other) {
        return fs::exists(other / name) && !fs::equivalent(other / name, start / name);
      };
      if (name.empty() || *name.begin() == ".." || std::ranges::any_of(searched, has_twin)) continue;
      make_folder((folder / "headers" / name).parent_path());
      write_file(folder / "headers" / name, text);
    }
  }
  if (!macros.hidden.empty()) sources.include_dirs.insert(sources.include_dirs.begin(), folder / "headers");
}

// A region that a source file leaves open ends with that file, since tools read each file afresh. This is the first
// token after it.
int end_of_region(const SourceText& text, int start) {
  const auto file_of = [&](int index) { return std::get<0>(text.spot_of(index)); };
  const std::string file = file_of(start);
  int end = start + 1;
  bool has_module = false;
  for (int index = start + 1; index < text.size(); ++index) {
    const bool is_its = file_of(index) == file;
    if (is_its) end = index + 1;
    has_module |= !is_its && text[index].is("module", "package", "interface");
    if (!turns_off(text[index]).value_or(true) && (is_its || !has_module)) return index + 1;
  }
  return end;
}

// Removes the regions that synthesis skips. Gives the tokens that are left, for comparison.
std::string remove_skipped(SourceText& text, bool is_for_synthesis) {
  std::string kept;
  int region_end = 0;
  for (int index = 0; index < text.size(); ++index) {
    const Token& token = text[index];
    const std::optional<bool> pragma = is_for_synthesis ? turns_off(token) : std::nullopt;
    if (index >= region_end && pragma.value_or(false)) region_end = end_of_region(text, index);
    if (index < region_end || pragma) {
      text.replace(index, "");
    } else if (token.kind != Token::Kind::comment) {
      kept.append(token.text).append(" ");
    }
  }
  return kept;
}

// The first line of what Verilator said, without its own prefix.
std::string first_error(const InputError& error) {
  const std::vector<std::string> lines = split(error.what(), "\n");
  const std::string& line = lines.at(std::min<std::size_t>(1, lines.size() - 1));
  return line.starts_with("%Error") ? line.substr(line.find(' ') + 1) : line;
}

Sources for_synthesis(Sources sources, const SourceText& simulated, bool as_verilator, const fs::path& folder) {
  sources.defines.emplace_back("SYNTHESIS=1");
  if (!as_verilator) {
    std::erase_if(sources.defines,
                  [](const std::string& define) { return define == "VERILATOR" || define.starts_with("VERILATOR="); });
    sources.verilator_args.insert(sources.verilator_args.end(), {"-UVERILATOR", "-Uverilator", "-Uverilator3"});
  }
  drop_hidden_macros(sources, simulated.files(), folder);
  return sources;
}

// What came of comparing the two texts. It holds while the design is the same and the manifest is current, since the
// text for synthesis may read files of its own.
struct Comparison {
  std::optional<Sources> differing;  // Nothing if the logic is the same.
  std::optional<std::string> manifest;
};

void store_comparison(const Comparison& comparison, const fs::path& file) {
  if (!comparison.manifest) return;
  Value stored = Value::table({{"manifest", *comparison.manifest}});
  if (const std::optional<Sources>& sources = comparison.differing) {
    const auto texts = [](const auto& items) { return Value::list_of(Words(items.begin(), items.end())); };
    stored.set("files", texts(sources->files));
    stored.set("include_dirs", texts(sources->include_dirs));
    stored.set("defines", texts(sources->defines));
    stored.set("verilator_args", texts(sources->verilator_args));
  }
  write_file(file, to_json(stored));
  seal(file);
}

std::optional<Comparison> stored_comparison(Sources sources, const fs::path& file) {
  if (!is_sealed(file)) return std::nullopt;
  const Value stored = read_json(file);
  if (!is_current(stored.at("manifest").text())) return std::nullopt;
  if (stored.find("files") == nullptr) return Comparison{};
  const auto restore = [&](auto& items, const char* key) {
    items.clear();
    for (const Value& item : stored.at(key).items()) items.emplace_back(item.text());
  };
  restore(sources.files, "files");
  restore(sources.include_dirs, "include_dirs");
  restore(sources.defines, "defines");
  restore(sources.verilator_args, "verilator_args");
  sources.library_files.clear();
  return Comparison{.differing = std::move(sources)};
}

// Writes the text to `path` if it differs.
Comparison compare_texts(const Design& design, bool as_verilator, const fs::path& path) {
  const fs::path folder = path.parent_path();
  const std::set<fs::path>& files = design.netlist.hazards->module_files;
  SourceText simulated_text(design.sources, files, false);
  const Sources sources = for_synthesis(design.sources, simulated_text, as_verilator, folder);
  write_file(folder / "started", "");
  SourceText text(sources, files, true);
  std::set<fs::path> read;
  for (const fs::path& file : text.files()) {
    if (!file.string().starts_with(folder.string())) read.insert(design.sources.folder / file);
  }
  Comparison comparison{.manifest = manifest_of(design.sources, read, fs::last_write_time(folder / "started"))};
  if (remove_skipped(text, true) == remove_skipped(simulated_text, false)) return comparison;

  Sources saved = text.save(path);
  Sources simulated = design.sources;
  std::string elaborated_files;
  const SyntaxTree tree = syntax_tree_of(saved, &elaborated_files), simulated_tree = syntax_tree_of(simulated);
  if (comparison.manifest) *comparison.manifest += elaborated_files;
  // A probe has no outputs, so nothing under it would count as live.
  const bool is_probed = !design.netlist.interfaces.empty() || !design.netlist.extra_tops.empty();
  if (is_probed || LiveLogic(tree).digest() != LiveLogic(simulated_tree).digest())
    comparison.differing = std::move(saved);
  return comparison;
}

// Nothing if its logic is the simulated one's.
std::optional<Sources> differing_text(const Design& design, bool as_verilator, const fs::path& folder) {
  const fs::path path = folder / (as_verilator ? "under_verilator.sv" : "synthesized.sv");
  const fs::path record = fs::path(path).replace_extension(".json");
  std::optional<Comparison> comparison = stored_comparison(design.sources, record);
  if (!comparison) {
    comparison = compare_texts(design, as_verilator, path);
    expect_unchanged(design.sources, design.netlist);
    store_comparison(*comparison, record);
    trim_cache();
  }
  return comparison->differing;
}

}  // namespace

Sources save_synthesized_text(const Design& design, const fs::path& path) {
  const std::set<fs::path>& files = design.netlist.hazards->module_files;
  const SourceText simulated(design.sources, files, false);
  SourceText text(for_synthesis(design.sources, simulated, false, path.parent_path()), files, true);
  remove_skipped(text, true);
  return text.save(path);
}

Synthesized synthesized(const Design& design) {
  const fs::path folder = cache_entry(Shelf::texts, digest_of(design.netlist.digest + revision));
  const FileLock lock(folder / "lock");
  Synthesized result;
  // What only other tools read is often beyond Verilator. SYNTHESIS alone may still change what it can read.
  for (const bool as_verilator : {false, true}) {
    DesignFile file = design;
    try {
      std::optional<Sources> sources = differing_text(design, as_verilator, folder);
      if (!sources) return result;
      file.sources = std::move(*sources);
    } catch (const BuildError& error) {
      result.left_out = fmt::format("The text that synthesis reads was not checked{}, since it cannot be built: {}",
                                    as_verilator ? "" : " where it depends on VERILATOR", first_error(error));
      continue;
    }
    Netlist netlist = elaborate(file.sources);
    netlist.content_digest = design.netlist.content_digest;
    try {
      result.design = bind(std::move(file), std::move(netlist));
    } catch (const InputError& error) {
      result.left_out = fmt::format(
          "The text that synthesis reads was not checked, since the design file does not fit it: {}", error.what());
    }
    break;
  }
  return result;
}

}  // namespace bitexact
