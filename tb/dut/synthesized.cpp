#include "tb/dut/synthesized.hpp"

#include <regex>

#include "tb/dut/elaborate.hpp"
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/live_logic.hpp"
#include "tb/dut/meaning/source_text.hpp"
#include "tb/dut/verilator.hpp"
#include "tb/support/digest.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr const char* revision = "1";  // Raise it with any change to how the text is made or compared.
constexpr std::size_t longest_pragma = 200;

// Whether a comment turns translation off or on, in any vendor's spelling.
std::optional<bool> turns_off(const Token& token) {
  static const std::regex pragma(
      R"(^/[/*][/*\s]*(?:(?:synopsys|synthesis|pragma|cadence|ambit|exemplar|xilinx|altera|rtl_synthesis)\s+)?(?:translate[_ ]|synthesis_|(?:rtl_)?synthesis )(off|on)\b)",
      std::regex::icase);
  std::match_results<std::string_view::const_iterator> match;
  if (token.kind != Token::Kind::comment) return std::nullopt;
  const std::string_view start = token.text.substr(0, longest_pragma);
  if (!std::regex_search(start.begin(), start.end(), match, pragma)) return std::nullopt;
  return lower_case(match.str(1)) == "off";
}

// The macros that a file defines only where synthesis does not look, as in the habit of defining SIMULATION so.
std::vector<std::string> hidden_macros(const fs::path& file) {
  const std::string text = read_file(file, 4096 * mebibyte);
  std::set<std::string> hidden, open;
  bool is_off = false;
  Token before;
  for (std::string_view rest = text.find("`define") == std::string::npos ? "" : std::string_view(text);
       !(rest = trim(rest)).empty();) {
    const Token token = first_token(rest);
    is_off = turns_off(token).value_or(is_off);
    if (before.is("`define")) (is_off ? hidden : open).emplace(token.text);
    before = token;
    rest.remove_prefix(token.text.size());
  }
  std::vector<std::string> names;
  std::ranges::set_difference(hidden, open, std::back_inserter(names));
  return names;
}

// Verilator preprocesses a file whole, so one that hides a macro is read from a copy without that definition.
void drop_hidden_macros(Sources& sources, const fs::path& folder) {
  for (std::size_t index = 0; index < sources.files.size(); ++index) {
    const fs::path file = sources.files[index];
    const std::vector<std::string> names = hidden_macros(file);
    if (names.empty()) continue;
    std::string text = read_file(file);
    for (const std::string& name : names)
      text = std::regex_replace(text, std::regex("`define\\s+" + replace_all(name, "$", "\\$") + "\\b"), "$&_hidden");
    sources.files[index] = folder / fmt::format("{}{}", index, file.extension().string());
    write_file(sources.files[index], fmt::format("`line 1 {} 0\n{}", to_json(file.string()), text));
    sources.include_dirs.insert(sources.include_dirs.begin(), file.parent_path());
  }
}

// Removes the regions that synthesis skips. Gives the tokens that are left, for comparison.
std::string remove_skipped(SourceText& text, bool is_for_synthesis) {
  std::string kept;
  bool is_off = false;
  for (int index = 0; index < text.size(); ++index) {
    const Token& token = text[index];
    const std::optional<bool> pragma = is_for_synthesis ? turns_off(token) : std::nullopt;
    is_off = pragma.value_or(is_off);
    if (is_off || pragma) {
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

Sources for_synthesis(Sources sources, bool as_verilator, const fs::path& folder) {
  sources.defines.emplace_back("SYNTHESIS=1");
  if (!as_verilator) {
    std::erase_if(sources.defines,
                  [](const std::string& define) { return define == "VERILATOR" || define.starts_with("VERILATOR="); });
    sources.verilator_args.insert(sources.verilator_args.end(), {"-UVERILATOR", "-Uverilator", "-Uverilator3"});
  }
  drop_hidden_macros(sources, folder);
  return sources;
}

// Writes the text to `folder`. Nothing if its logic is the simulated one's.
std::optional<Sources> differing_text(const Design& design, bool as_verilator, const fs::path& folder) {
  const fs::path path = folder / (as_verilator ? "under_verilator.sv" : "synthesized.sv");
  const fs::path same = fs::path(path).replace_extension(".same");
  if (fs::exists(same)) return std::nullopt;

  const std::set<fs::path>& files = design.netlist.hazards->module_files;
  SourceText text(for_synthesis(design.sources, as_verilator, folder), files, true);
  const std::string tokens = remove_skipped(text, true);
  SourceText simulated_text(design.sources, files, false);
  if (tokens != remove_skipped(simulated_text, false)) {
    Sources saved = text.save(path);
    Sources simulated = design.sources;
    const SyntaxTree tree = syntax_tree_of(saved), simulated_tree = syntax_tree_of(simulated);
    if (LiveLogic(tree).digest() != LiveLogic(simulated_tree).digest()) return saved;
  }
  expect_unchanged(design.sources, design.netlist);
  write_file(same, "");
  return std::nullopt;
}

}  // namespace

Sources save_synthesized_text(const Design& design, const fs::path& path) {
  SourceText text(for_synthesis(design.sources, false, path.parent_path()), design.netlist.hazards->module_files, true);
  remove_skipped(text, true);
  return text.save(path);
}

Synthesized synthesized(const Design& design) {
  const fs::path folder = cache_folder() / "texts" / digest_of(design.netlist.digest + revision);
  make_folder(folder);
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
