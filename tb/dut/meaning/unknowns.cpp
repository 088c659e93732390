// Finds the selects and divisions that may yield an x.
//
// Verilator cuts an index to the bits that its range needs and divides by 0 to get 0, so each of these gives a plain,
// and often lucky, value. All of them get a guard (guards.hpp), but for those that are shown here to need none, since a
// guard on every select of an unrolled loop would slow the build. An index that is made of loop counters is bounded
// by interval arithmetic over the loops' limits; one that is a plain signal, by its width.
#include <regex>

#include "golden/format.hpp"
#include "tb/dut/meaning/hazards.hpp"

namespace bitexact {
namespace {

using Bounds = std::optional<Range>;

constexpr int most_shift = 64;

// The places of the constant selects that Verilator itself found to be out of range.
std::set<std::pair<int, int>> constant_overruns(const std::string& warnings) {
  static const std::regex place(R"(:(\d+):(\d+): Selection index out of range)");
  std::set<std::pair<int, int>> places;
  for (const std::string& line : split(warnings, "\n")) {
    std::smatch match;
    if (line.starts_with("%Warning-SELRANGE") && std::regex_search(line, match, place))
      places.emplace(std::stoi(match[1]), std::stoi(match[2]));
  }
  return places;
}

Range hull(std::initializer_list<Wide> values) { return {std::min(values), std::max(values)}; }

Bounds combined(const SyntaxNode& node, const Range& left, const Range& right) {
  if (node.is("add")) return Range{left.min + right.min, left.max + right.max};
  if (node.is("sub")) return Range{left.min - right.max, left.max - right.min};
  if (node.is("mul", "muls"))
    return hull({left.min * right.min, left.min * right.max, left.max * right.min, left.max * right.max});
  if (left.min < 0 || right.min < 0) return std::nullopt;
  if (node.is("and")) return Range{0, std::min(left.max, right.max)};
  if (node.is("div", "divs") && right.min > 0)
    return Range{floor_div(left.min, right.max), floor_div(left.max, right.min)};
  if (node.is("moddiv", "moddivs") && right.min > 0) return Range{0, right.max - 1};
  if (right.max > most_shift) return std::nullopt;
  const int least = static_cast<int>(right.min), most = static_cast<int>(right.max);
  if (node.is("shiftl", "shiftlovr")) return Range{left.min << least, left.max << most};
  if (node.is("shiftr", "shiftrs", "shiftrovr", "shiftrsovr")) return Range{left.min >> most, left.max >> least};
  return std::nullopt;
}

class UnknownFinder {
 public:
  UnknownFinder(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards)
      : tree_(tree), netlist_(netlist), hazards_(hazards), overruns_(constant_overruns(netlist.warnings)) {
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
      const SyntaxNode& target = node.children[1];
      if (target.is_select() && !node.is("contassign")) return visit_select(target, &hazards_.written_selects);
      return visit_target(target);
    }
    if (node.is_select()) {
      const DataType::Kind kind = tree_.type_of(node).kind;
      const bool is_packed = kind != DataType::Kind::unpacked_array && kind != DataType::Kind::unsupported;
      return visit_select(node, is_packed ? &hazards_.read_selects : nullptr);
    }
    if (node.is("senitem") || (node.is("port") && node.direction != "input") ||
        (node.is("funcref", "taskref") && with_outputs_.contains(node.name)))
      return visit_target(node);
    if (node.is("div", "divs", "moddiv", "moddivs")) visit_division(node);
    const SyntaxNode* before = nullptr;
    for (const SyntaxNode& child : node.children) {
      if (!visit_counting_loop(before, child)) visit(child);
      before = &child;
    }
  }

 private:
  // What is written, or waited on, cannot be replaced by an expression. Its indices can.
  void visit_target(const SyntaxNode& node) {
    if (node.is_select()) return visit_select(node, nullptr);
    if (!node.is("senitem", "port", "funcref", "taskref", "arg", "concat", "streaml", "streamr", "extend", "extends"))
      return visit(node);
    for (const SyntaxNode& child : node.children) visit_target(child);
  }

  // Verilator merges a select of a select, so the variable's own token is marked too: the guard covers all after it.
  void visit_select(const SyntaxNode& outermost, std::set<Spot>* marks) {
    std::vector<Spot> risks;
    bool all_fit = true;
    const SyntaxNode* select = &outermost;
    for (; select->is_select(); select = &select->children.front()) {
      const SyntaxNode& index = select->children[1];
      visit(index);
      const bool overruns = overruns_.contains({select->line, select->column});
      if (index.is("const") ? !overruns && !hides_overruns(*select) : stays_inside(*select, bounds_of(index))) continue;
      risks.push_back(tree_.spot_of(*select));
      const bool fits = stays_inside(*select, bounds_of_signal(index));
      all_fit &= fits;
      if (!fits && marks == &hazards_.read_selects && (overruns || !index.is("const")))
        note_unknown(*select, reads_a_signal(index));
    }
    visit(*select);
    if (risks.empty() || marks == nullptr) return;
    if (select->is_reference() || select->is("const")) risks.push_back(tree_.spot_of(*select));
    for (const Spot& spot : risks) {
      // The same text may be elaborated many times, and must fit in each.
      if (marks->insert(spot).second && all_fit && !misfits_.contains(spot)) hazards_.fitting_selects.insert(spot);
      if (all_fit) continue;
      misfits_.insert(spot);
      hazards_.fitting_selects.erase(spot);
    }
  }

  void visit_division(const SyntaxNode& node) {
    if (const Bounds divisor = bounds_of(node.children.at(1)); divisor && (divisor->min > 0 || divisor->max < 0))
      return;
    int& width = hazards_.divisions[tree_.spot_of(node)];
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
        [&](const SyntaxNode& node) { return node.is_reference() && !counters_.contains(node.target); });
  }

  [[nodiscard]] Bounds bounds_of_signal(const SyntaxNode& index) const {
    if (index.is("extend")) return bounds_of_signal(index.children.at(0));
    if (index.target == nullptr) return std::nullopt;
    const DataType& type = tree_.type_of(*index.target);
    return type.bits > 0 ? Bounds(Format{type.bits, type.is_signed}.range()) : std::nullopt;
  }

  // Of an expression of constants and loop counters.
  [[nodiscard]] Bounds bounds_of(const SyntaxNode& node) const {
    if (node.is("const")) {
      const std::optional<Wide> value = constant_of(node);
      return value ? Bounds(Range{*value, *value}) : std::nullopt;
    }
    if (const auto counter = counters_.find(node.target); counter != counters_.end()) return counter->second;
    Bounds left = node.children.empty() ? std::nullopt : bounds_of(node.children[0]);
    if (!left || node.is("extend", "extends")) return left;
    if (node.is("negate")) return Range{-left->max, -left->min};
    const Bounds right = node.children.size() < 2 ? std::nullopt : bounds_of(node.children[1]);
    if (!right) return std::nullopt;
    if (!node.is("sel")) return combined(node, *left, *right);
    const bool loses_nothing = right->max == 0 && left->min >= 0 && left->max < power_of_two(tree_.type_of(node).bits);
    return loses_nothing ? left : std::nullopt;
  }

  // Visits `for (i = FIRST; i < LIMIT; i += STEP)` and its kin with the counter's bounds known. False for all else.
  bool visit_counting_loop(const SyntaxNode* start, const SyntaxNode& loop) {
    const SyntaxNode* step = step_of_loop(loop);
    if (step == nullptr || start == nullptr || !start->is_assignment()) return false;
    const SyntaxNode* counter = step->children[1].target;
    const auto sets_counter = [&](const SyntaxNode& node) {
      return &node != step && node.is_assignment() && base_of(node.children[1]).target == counter;
    };
    if (start->children[1].target != counter || counters_.contains(counter) || loop.contains(sets_counter))
      return false;
    const Bounds first = bounds_of(start->children[0]);
    counters_[counter] = {0, 0};
    const Bounds stride = step->children[0].is("add", "sub") ? bounds_of(step->children[0]) : std::nullopt;
    counters_.erase(counter);
    const Bounds values =
        first && stride && stride->constant() ? counted(loop, counter, *first, stride->min) : Bounds();
    if (!values) return false;
    counters_[counter] = *values;
    visit(loop);
    counters_.erase(counter);
    return true;
  }

  [[nodiscard]] Bounds counted(const SyntaxNode& loop, const SyntaxNode* counter, const Range& first,
                               const Wide& stride) const {
    // The test comes first: in a block of its own after an empty one, or under a `looptest`.
    const auto holder =
        std::ranges::find_if(loop.children, [](const SyntaxNode& part) { return !part.children.empty(); });
    const SyntaxNode& test = holder->children.front();
    if (!test.is("lt", "lts", "lte", "ltes", "gt", "gts", "gte", "gtes")) return std::nullopt;
    const bool counter_is_left = test.children.at(0).target == counter;
    const Bounds limit = bounds_of(test.children.at(counter_is_left ? 1 : 0));
    const bool counts_up = test.kind.starts_with("lt") == counter_is_left;
    if (!limit || test.children.at(counter_is_left ? 0 : 1).target != counter || stride == 0 ||
        counts_up != (stride > 0))
      return std::nullopt;
    const int short_of_limit = test.kind.find('e') == std::string::npos ? 1 : 0;
    if (!counts_up) return Range{std::min(limit->min + short_of_limit, first.max), first.max};
    const Wide last = std::max(limit->max - short_of_limit, first.min);
    return Range{first.min, first.constant() ? last - floor_mod(last - first.min, stride) : last};
  }

  const SyntaxTree& tree_;
  Netlist& netlist_;
  Hazards& hazards_;
  std::set<std::pair<int, int>> overruns_;
  std::set<std::string> with_outputs_;  // Functions and tasks.
  std::map<const SyntaxNode*, Range> counters_;
  std::set<Spot> misfits_;
};

}  // namespace

void find_unknowns(const SyntaxTree& tree, Netlist& netlist, Hazards& hazards) {
  UnknownFinder(tree, netlist, hazards).visit(tree.root);
}

}  // namespace bitexact
