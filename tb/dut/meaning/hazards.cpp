#include "tb/dut/meaning/hazards.hpp"

#include "tb/dut/meaning/locals.hpp"
#include "tb/dut/meaning/loop_counters.hpp"
#include "tb/dut/probe.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

bool is_stop(const SyntaxNode& node) { return node.is("stop", "finish"); }

bool always_stops(const SyntaxNode& node) {
  return is_stop(node) || (node.is("initial", "begin") && std::ranges::any_of(node.children, always_stops));
}

// It may count in a loop, or work in variables of its own.
bool changes_nothing(const SyntaxNode& block) {
  std::set<const SyntaxNode*> own;
  block.for_each([&](const SyntaxNode& node) {
    if (node.is("var")) own.insert(&node);
    if (const SyntaxNode* step = step_of_loop(node)) own.insert(step->children[1].target);
  });
  return !block.contains([&](const SyntaxNode& node) {
    return node.is("readmem", "taskref") || (node.is_assignment() && !own.contains(base_of(node.children[1]).target));
  });
}

void find_initial_checks(const SyntaxTree& tree, Hazards& hazards) {
  tree.root.for_each([&](const SyntaxNode& node) {
    if (!node.is("initial") || !node.contains(is_stop) || !changes_nothing(node)) return;
    (always_stops(node) ? hazards.initial_stops : hazards.initial_checks).insert(tree.spot_of(node));
  });
}

// In a .vlt file, a `lint_off` that names no rule turns off every one.
bool waives_overruns(const fs::path& file) {
  const std::string text = read_file(file, 4096 * mebibyte);
  const auto waives_all = [](const std::string& line) {
    return trim(line).starts_with("lint_off") && line.find("-rule") == std::string::npos;
  };
  return text.find("SELRANGE") != std::string::npos ||
         (file.extension() == ".vlt" && std::ranges::any_of(split(text, "\n"), waives_all));
}

// A waiver in a module's file holds for that file. One in a header or a .vlt file may hold anywhere.
void find_waivers(const Sources& sources, const SyntaxTree& tree, Hazards& hazards) {
  bool everywhere = false;
  std::set<fs::path> files(sources.files.begin(), sources.files.end());
  for (const auto& [id, file] : tree.files) files.insert(file);
  for (const fs::path& file : files) {
    const bool is_read =
        fs::is_regular_file(sources.folder / file) && !file.filename().string().starts_with("verilated_");
    if (!is_read || !waives_overruns(sources.folder / file)) continue;
    hazards.waivers_of_overruns.insert(file);
    everywhere |= !hazards.module_files.contains(file);
  }
  if (everywhere) hazards.waivers_of_overruns = files;
}

}  // namespace

void find_hazards(const Sources& sources, const SyntaxTree& tree, Netlist& netlist) {
  Hazards hazards;
  for (const SyntaxNode* module : tree.modules()) {
    if (module->name != probe_module) hazards.module_files.insert(tree.place_of(*module).file);
  }
  find_waivers(sources, tree, hazards);
  meaning::TreeText text(sources, tree, hazards.module_files);
  const meaning::Overruns overruns = meaning::find_overruns(tree, text);
  find_unknowns(tree, overruns, netlist, hazards);
  check_drivers(tree, text, overruns, hazards);
  find_locals(tree, netlist, hazards);
  find_edges(tree, netlist, hazards);
  find_initial_checks(tree, hazards);
  netlist.hazards = std::make_shared<const Hazards>(std::move(hazards));
}

}  // namespace bitexact
