#include "tb/dut/meaning/locals.hpp"

#include "tb/dut/meaning/live_logic.hpp"
#include "tb/dut/meaning/loop_counters.hpp"
#include "tb/dut/meaning/uses.hpp"
#include "tb/dut/verilator.hpp"

namespace bitexact {
namespace {

constexpr int last_without_ref = 5006;

class LocalFinder {
 public:
  LocalFinder(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards)
      : tree_(tree), netlist_(netlist), hazards_(hazards) {}

  void visit(const SyntaxNode& node, const SyntaxNode* unit, const SyntaxNode* routine) {
    if (node.is("class", "initial", "final")) return;
    if (node.is("module", "iface", "package")) unit = &node;
    if (node.is("func", "task", "always")) routine = &node;
    if (node.is("func", "task") && verilator().number <= last_without_ref) refuse_read_references(node);
    if (routine != nullptr && unit != nullptr && node.is("func", "task", "begin")) {
      find_initialisers(node, *unit, *routine);
      if (!routine->is("always")) find_unset(node);
    }
    for (const SyntaxNode& child : node.children) visit(child, unit, routine);
  }

 private:
  // That version takes a `ref` for an `output`, which is the same only if the value that comes in is never used.
  void refuse_read_references(const SyntaxNode& routine) {
    for (const SyntaxNode& formal : routine.children) {
      if (formal.direction != "ref" || !is_live(routine.name)) continue;
      if (meaning::surely_sets(routine, &formal) && meaning::BlockUses(tree_).sets_first(routine, &formal)) continue;
      throw InputError(tree_.place_of(formal),
                       fmt::format("this Verilator passes no value into the `ref` argument '{}'", formal.name),
                       "declare it `input` or `inout`, or use a newer Verilator");
    }
  }

  // An initial value is an assignment that comes right after the declaration. Only the text tells it from a statement.
  void find_initialisers(const SyntaxNode& scope, const SyntaxNode& unit, const SyntaxNode& routine) {
    const SyntaxNode* before = nullptr;
    for (const SyntaxNode& child : scope.children) {
      const bool sets_that = before != nullptr && child.is_assignment() && child.children[1].target == before;
      if (sets_that && child.children[0].contains([](const SyntaxNode& part) {
            return part.is_reference() && !(part.target != nullptr && part.target->is_parameter);
          }) &&
          is_live(before->name) && (routine.is("always") || is_live(routine.name)))
        hazards_.initialised_locals[tree_.spot_of(*before)] = {tree_.spot_of(unit), tree_.spot_of(routine)};
      before = &child;
    }
  }

  // A function that only parameters or checks call, or nothing does, makes no logic.
  bool is_live(const std::string& name) {
    if (!live_) live_.emplace(tree_);
    return live_->is_live(name);
  }

  void find_unset(const SyntaxNode& scope) {
    const SyntaxNode* last_declaration = nullptr;
    std::map<std::string, Spot> names;
    for (const SyntaxNode& child : scope.children) {
      if (child.is("var", "typedef")) last_declaration = &child;
      const DataType& type = tree_.type_of(child);
      const bool is_packed = type.bits > 0 && type.kind != DataType::Kind::unpacked_array;
      const bool is_own = child.direction.empty() || child.direction == "output";
      if (!child.is("var") || child.is_parameter || !is_own || !is_packed || type.two_state ||
          !is_identifier(child.name))
        continue;
      const auto is_set = [&](const SyntaxNode& node) {
        return node.is_assignment() && base_of(node.children[1]).target == &child;
      };
      const auto counts = [&](const SyntaxNode& node) {
        return step_of_loop(node) != nullptr && is_set(*step_of_loop(node));
      };
      if (!scope.contains(is_set) || scope.contains(counts) || meaning::surely_sets(scope, &child)) continue;
      names[child.name] = tree_.spot_of(child);
      if (const SyntaxNode* record = tree_.record_of(child))
        hazards_.records[tree_.spot_of(child)] = tree_.spot_of(*record);
    }
    if (names.empty()) return;
    hazards_.unset_locals[tree_.spot_of(*last_declaration)].merge(names);
    netlist_.has_unknowns = true;
    netlist_.unknowns.emplace(tree_.place_of(scope).file, scope.line);
  }

  const SyntaxTree& tree_;
  Netlist& netlist_;
  Hazards& hazards_;
  std::optional<LiveLogic> live_;
};

// The lifetime that is written between a declaration's start and its name: true for automatic.
std::optional<bool> lifetime_before(const SourceText& text, int name) {
  for (int index = name - 1; index >= 0; index = text.partner(index) - 1) {
    if (text[index].is("automatic", "(")) return true;  // The counter of a `for` loop is always automatic.
    if (text[index].is("static")) return false;
    if (text[index].is(";", "begin", "end", "function", "task", "module", "interface", "package")) break;
  }
  return std::nullopt;
}

// The semicolon of this declaration, or of those after it that make no variable: Verilog gives a port its type in a
// second one.
int end_of_declarations(const SourceText& text, int index) {
  while (index < text.size() - 1 &&
         (!text[index].is(";") || text[index + 1].is("reg", "integer", "logic", "import", "localparam", "parameter")))
    index = text[index].opens() ? text.partner(index) : index + 1;
  return index;
}

}  // namespace

void find_locals(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards) {
  LocalFinder(tree, netlist, hazards).visit(tree.root, nullptr, nullptr);
}

void clear_locals(SourceText& text, const Hazards& hazards) {
  for (int index = 0; index < text.size() && !hazards.unset_locals.empty(); ++index) {
    if (text[index].kind != Token::Kind::name) continue;
    const auto names = hazards.unset_locals.find(text.spot_of(index));
    if (names == hazards.unset_locals.end()) continue;
    const int end = end_of_declarations(text, index);
    for (const auto& [name, place] : names->second) {
      const auto record = hazards.records.find(place);
      if (record == hazards.records.end() || !text.is_unpacked(record->second))
        text.wrap(end, end, "", fmt::format(" {} = 'x;", name));
    }
  }
}

void refuse_static_initialisers(const SourceText& text, const Hazards& hazards) {
  std::map<Spot, std::optional<bool>> lifetimes;  // Of the variables' modules and functions, which come before them.
  for (const auto& [variable, scopes] : hazards.initialised_locals) {
    lifetimes[scopes.first];
    lifetimes[scopes.second];
  }
  for (int index = 0; index < text.size() && !lifetimes.empty(); ++index) {
    if (text[index].kind != Token::Kind::name || text[index].text.starts_with("always")) continue;
    const Spot spot = text.spot_of(index);
    if (lifetimes.contains(spot)) lifetimes[spot] = lifetime_before(text, index);
    const auto scopes = hazards.initialised_locals.find(spot);
    if (scopes == hazards.initialised_locals.end() || !text[index + 1].is("=")) continue;
    const auto& [unit, routine] = scopes->second;
    if (lifetime_before(text, index).value_or(lifetimes[routine].value_or(lifetimes[unit].value_or(false)))) continue;
    throw InputError(Place{std::get<0>(spot), std::get<1>(spot)},
                     fmt::format("'{}' is static, so it takes this value once, at time 0", text[index].text),
                     "declare it, or its function, `automatic`, or assign it in a statement of its own");
  }
}

}  // namespace bitexact
