#include "tb/dut/meaning/loop_counters.hpp"

namespace bitexact {
namespace {

constexpr int most_shift = 64;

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

}  // namespace

const SyntaxNode* step_of_loop(const SyntaxNode& loop) {
  if (!loop.is("loop")) return nullptr;
  const SyntaxNode* last = &loop;
  while (last->is("loop", "begin") && !last->children.empty()) last = &last->children.back();
  return last->is("assign") && last->is_assignment() && last->children[1].target != nullptr ? last : nullptr;
}

void LoopCounters::visit_children(const SyntaxNode& node, const std::function<void(const SyntaxNode&)>& visit) {
  const SyntaxNode* before = nullptr;
  for (const SyntaxNode& child : node.children) {
    const Bounds counter = before == nullptr ? std::nullopt : counter_of(*before, child);
    if (!counter) {
      visit(child);
    } else if (!counter->empty()) {
      const SyntaxNode* variable = before->children[1].target;
      counters_[variable] = *counter;
      visit(child);
      counters_.erase(variable);
    }
    before = &child;
  }
}

Bounds LoopCounters::bounds_of(const SyntaxNode& node) const {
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

// Of `for (i = FIRST; i < LIMIT; i += STEP)` and its kin.
Bounds LoopCounters::counter_of(const SyntaxNode& start, const SyntaxNode& loop) {
  const SyntaxNode* step = step_of_loop(loop);
  if (step == nullptr || !start.is_assignment()) return std::nullopt;
  const SyntaxNode* variable = step->children[1].target;
  const auto sets_counter = [&](const SyntaxNode& node) {
    return &node != step && node.is_assignment() && base_of(node.children[1]).target == variable;
  };
  if (start.children[1].target != variable || is_known(variable) || loop.contains(sets_counter)) return std::nullopt;
  const SyntaxNode& next = step->children[0];
  const auto is_counter = [&](const SyntaxNode& node) { return node.target == variable; };
  if (!next.is("add", "sub") || std::ranges::count_if(next.children, is_counter) != 1) return std::nullopt;
  const Bounds first = bounds_as(start.children[0], tree_.type_of(*variable).is_signed);
  counters_[variable] = {0, 0};
  const Bounds stride = bounds_of(next);
  counters_.erase(variable);
  return first && stride && stride->constant() ? counted(loop, variable, *first, stride->min) : std::nullopt;
}

Bounds LoopCounters::counted(const SyntaxNode& loop, const SyntaxNode* variable, const Range& first,
                             const Wide& stride) const {
  if (!loop.children.front().is("looptest")) return std::nullopt;
  const SyntaxNode& test = loop.children.front().children.at(0);
  if (!test.is("lt", "lts", "lte", "ltes", "gt", "gts", "gte", "gtes")) return std::nullopt;
  const bool counter_is_left = test.children.at(0).target == variable;
  const Bounds limit = bounds_as(test.children.at(counter_is_left ? 1 : 0), test.kind.ends_with('s'));
  const bool counts_up = test.kind.starts_with("lt") == counter_is_left;
  if (!limit || test.children.at(counter_is_left ? 0 : 1).target != variable || stride == 0 ||
      counts_up != (stride > 0))
    return std::nullopt;
  const int short_of_limit = test.kind.find('e') == std::string::npos ? 1 : 0;
  const Range values =
      counts_up ? Range{first.min, limit->max - short_of_limit} : Range{limit->min + short_of_limit, first.max};
  if (values.empty() || !first.constant()) return values;
  const Wide steps = floor_div(values.max - values.min, magnitude(stride));
  return hull({first.min, first.min + steps * stride});
}

// A constant's name does not always show the sign that it is used with.
Bounds LoopCounters::bounds_as(const SyntaxNode& node, bool is_signed) const {
  const std::optional<Wide> value = constant_of(node, is_signed);
  return value ? Range{*value, *value} : bounds_of(node);
}

}  // namespace bitexact
