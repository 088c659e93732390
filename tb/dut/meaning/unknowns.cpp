// Finds the selects and divisions that may yield an x.
//
// Verilator cuts an index to the bits that its range needs and divides by 0 to get 0, so each of these gives a plain,
// and often lucky, value. All of them get a guard (guards.hpp), but for those that are shown here to need none, since a
// guard on every select of an unrolled loop would slow the build. An index that is made of loop counters is bounded
// by interval arithmetic over the loops' limits; one that is a plain signal, by its width.
#include "tb/dut/meaning/hazards.hpp"
#include "tb/dut/meaning/loop_counters.hpp"
#include "tb/dut/meaning/routines.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

// The places of the constant selects that Verilator itself found to be out of range.
std::set<std::pair<int, int>> warned_overruns(const std::string& warnings) {
  static const Regex place(R"(:(\d+):(\d+): Selection index out of range)");
  std::set<std::pair<int, int>> places;
  for (const std::string& line : split(warnings, "\n")) {
    const auto groups = line.starts_with("%Warning-SELRANGE") ? place.search(line) : std::nullopt;
    if (groups) places.emplace(std::stoi(groups->at(1)), std::stoi(groups->at(2)));
  }
  return places;
}

// A select, or a member of an unpacked struct. The members of a packed one are selects in the tree.
bool is_part(const SyntaxNode& node) { return node.is_select() || node.is("structsel"); }

// In a string or an associative array. Its brackets have no range, but a guard on a select before them would test one.
bool looks_up(const SyntaxNode& node) {
  return node.is("assocsel", "wildcardsel", "getcn", "getcrefn") && !node.children.empty();
}

class UnknownFinder {
 public:
  UnknownFinder(const SyntaxTree& tree, const meaning::Overruns& overruns, Netlist& netlist, Hazards& hazards)
      : tree_(tree),
        netlist_(netlist),
        hazards_(hazards),
        overruns_(overruns),
        warned_overruns_(warned_overruns(netlist.warnings)),
        counters_(tree) {
    tree.root.for_each([&](const SyntaxNode& node) {
      const auto is_output = [&](const SyntaxNode& port) {
        return port.is("var") && port.name != node.name && !port.direction.empty() && port.direction != "input";
      };
      if (node.is("func", "task") && std::ranges::any_of(node.children, is_output)) with_outputs_.insert(node.name);
    });
  }

  void visit(const SyntaxNode& node) {
    if (node.is_assignment()) {
      if (node.children[0].contains(
              [](const SyntaxNode& part) { return has_digit(part, 'x') || has_digit(part, 'z'); }))
        note_unknown(node);
      visit(node.children[0]);
      if (node.is("contassign")) return visit_target(node.children[1]);
      return visit_written(node.children[1]);
    }
    if (is_part(node)) {
      const DataType::Kind kind = tree_.type_of(node).kind;
      const bool is_packed = kind != DataType::Kind::unpacked_array && kind != DataType::Kind::unsupported;
      return visit_select(node, is_packed ? &hazards_.read_selects : &hazards_.unpacked_selects);
    }
    if (node.is("senitem") || (node.is("port") && node.direction != "input") ||
        (meaning::is_call(node) && with_outputs_.contains(node.name)))
      return visit_target(node);
    if (looks_up(node)) {
      visit_target(node.children[0]);
      for (std::size_t key = 1; key < node.children.size(); ++key) visit(node.children[key]);
      return;
    }
    if (node.is("div", "divs", "moddiv", "moddivs") && may_be_zero(node.children.at(1)))
      mark_operator(node, hazards_.divisions);
    if (node.is("powss", "powus")) visit_power(node);
    counters_.visit_children(node, [&](const SyntaxNode& child) { visit(child); });
  }

 private:
  void visit_written(const SyntaxNode& target) {
    if (is_part(target)) return visit_select(target, &hazards_.written_selects);
    if (!target.is("concat")) return visit_target(target);
    for (const SyntaxNode& part : target.children) visit_written(part);
  }

  // What is written, or waited on, cannot be replaced by an expression. Its indices can.
  void visit_target(const SyntaxNode& node) {
    if (is_part(node)) return visit_select(node, nullptr);
    if (!node.is("senitem", "port", "funcref", "taskref", "arg", "concat", "streaml", "streamr", "extend", "extends"))
      return visit(node);
    for (const SyntaxNode& child : node.children) visit_target(child);
  }

  // Verilator merges a select of a select, so the variable's own token is marked too: the guard covers all after it.
  void visit_select(const SyntaxNode& outermost, std::set<Spot>* marks) {
    std::vector<Spot> risks;
    bool all_fit = true;
    bool underhangs = false;
    const SyntaxNode* select = &outermost;
    for (; is_part(*select); select = &select->children.front()) {
      if (!select->is_select()) continue;
      const SyntaxNode& index = select->children[1];
      visit(index);
      const bool overruns = warned_overruns_.contains({select->line, select->column});
      if (index.is("const") ? !overruns && !hides_overruns(*select) : stays_inside(*select, counters_.bounds_of(index)))
        continue;
      risks.push_back(tree_.spot_of(*select));
      underhangs |= select == &outermost && marks == &hazards_.written_selects && may_underhang(*select);
      const bool fits = stays_inside(*select, bounds_of_signal(index));
      all_fit &= fits;
      if (!fits && marks != nullptr && marks != &hazards_.written_selects && (overruns || !index.is("const")))
        note_unknown(*select, reads_a_signal(index));
    }
    visit(*select);
    if (const auto overrun = overruns_.of_references.find(select); overrun != overruns_.of_references.end()) {
      risks.push_back(tree_.spot_of(outermost));
      all_fit = false;
      if (overrun->second.index && marks != nullptr && marks != &hazards_.written_selects) note_unknown(*select, false);
    }
    if (risks.empty() || marks == nullptr) return;
    if (select->is_reference() || select->is("const")) risks.push_back(tree_.spot_of(*select));
    for (const Spot& spot : risks) {
      if (const SyntaxNode* record = tree_.record_of(outermost)) hazards_.records[spot] = tree_.spot_of(*record);
      if (underhangs) hazards_.underhanging_selects.insert(spot);
      // The same text may be elaborated many times, and must fit in each.
      if (marks->insert(spot).second && all_fit && !misfits_.contains(spot)) hazards_.fitting_selects.insert(spot);
      if (all_fit) continue;
      misfits_.insert(spot);
      hazards_.fitting_selects.erase(spot);
    }
  }

  // Such a part is written an element at a time. Verilator cannot delay that in an array, unless it unrolls the loop.
  [[nodiscard]] bool may_underhang(const SyntaxNode& select) const {
    constexpr int most_rounds_unrolled = 64;
    const int bits = tree_.type_of(select).bits;
    if (!select.is("sel") || bits == 1) return false;
    if (bits > most_rounds_unrolled && select.children[0].is("arraysel")) return false;
    const SyntaxNode& index = select.children[1];
    if (index.is("const")) return true;
    if (const Bounds bounds = counters_.bounds_of(index)) return bounds->min < 0;
    return index.contains([&](const SyntaxNode& node) {
      return node.is("sub", "negate", "extends") ||
             tree_.type_of(node.target != nullptr ? *node.target : node).is_signed;
    });
  }

  [[nodiscard]] bool may_be_zero(const SyntaxNode& node) const {
    const Bounds bounds = counters_.bounds_of(node);
    return !bounds || (bounds->min <= 0 && bounds->max >= 0);
  }

  void visit_power(const SyntaxNode& node) {
    const Bounds exponent = counters_.bounds_of(node.children.at(1));
    if (may_be_zero(node.children[0]) && !(exponent && exponent->min >= 0)) mark_operator(node, hazards_.reciprocals);
  }

  void mark_operator(const SyntaxNode& node, std::map<Spot, int>& widths) {
    int& width = widths[tree_.spot_of(node)];
    width = std::max(width, tree_.type_of(node).bits);
    note_unknown(node);
  }

  // An x that does not wait for some input shows in nearly every case, and needs no further stimulus.
  void note_unknown(const SyntaxNode& node, bool depends_on_inputs = true) {
    netlist_.has_unknowns |= depends_on_inputs;
    netlist_.unknowns.emplace(tree_.place_of(node).file, node.line);
  }

  [[nodiscard]] bool hides_overruns(const SyntaxNode& select) const {
    return hazards_.waivers_of_overruns.contains(tree_.place_of(select).file);
  }

  [[nodiscard]] bool stays_inside(const SyntaxNode& select, const Bounds& index) const {
    const DataType& from = tree_.type_of(select.children[0]);
    const int last = select.is("arraysel") ? from.size() - 1 : from.bits - tree_.type_of(select).bits;
    return index && index->min >= 0 && index->max <= last;
  }

  [[nodiscard]] bool reads_a_signal(const SyntaxNode& index) const {
    return index.contains(
        [&](const SyntaxNode& node) { return node.is_reference() && !counters_.is_known(node.target); });
  }

  [[nodiscard]] Bounds bounds_of_signal(const SyntaxNode& index) const {
    if (index.is("extend")) return bounds_of_signal(index.children.at(0));
    if (index.target == nullptr) return std::nullopt;
    const DataType& type = tree_.type_of(*index.target);
    return type.bits > 0 ? Bounds(Format{type.bits, type.is_signed}.range()) : std::nullopt;
  }

  const SyntaxTree& tree_;
  Netlist& netlist_;
  Hazards& hazards_;
  const meaning::Overruns& overruns_;
  std::set<std::pair<int, int>> warned_overruns_;
  std::set<std::string> with_outputs_;  // Functions and tasks.
  LoopCounters counters_;
  std::set<Spot> misfits_;
};

}  // namespace

void find_unknowns(const SyntaxTree& tree, const meaning::Overruns& overruns, Netlist& netlist, Hazards& hazards) {
  UnknownFinder(tree, overruns, netlist, hazards).visit(tree.root);
  for (const Spot& spot : overruns.of_parameters) {
    hazards.fitting_selects.erase(spot);
    hazards.read_selects.insert(spot);
    netlist.unknowns.emplace(std::get<0>(spot), std::get<1>(spot));
  }
}

}  // namespace bitexact
