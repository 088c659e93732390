#include "tb/dut/meaning/uses.hpp"

#include "tb/dut/meaning/routines.hpp"

namespace bitexact::meaning {
namespace {

bool may_ignore(const SyntaxNode& value, const SyntaxNode* variable) {
  if (value.is("cond")) return may_ignore(value.children.at(1), variable) || may_ignore(value.children.at(2), variable);
  return !value.contains([&](const SyntaxNode& part) { return part.target == variable; });
}

}  // namespace

// The XML dump has a block for each branch of an `if`; the JSON dump marks the statements of the second.
std::vector<std::vector<const SyntaxNode*>> branches_of(const SyntaxNode& choice) {
  std::vector<std::vector<const SyntaxNode*>> branches(choice.is("if") ? 2 : 0);
  for (std::size_t at = 1; at < choice.children.size(); ++at) {
    const SyntaxNode& child = choice.children[at];
    if (child.is("caseitem")) branches.push_back({&child});
    const bool is_else = choice.id.empty() ? at > 1 : child.detail.ends_with("else");
    if (choice.is("if")) branches[is_else ? 1 : 0].push_back(&child);
  }
  return branches;
}

void BlockUses::visit(const SyntaxNode& node, const SyntaxNode& outer_block, Use use) {
  if (node.is("initial", "initialstatic", "final", "display")) return;
  const SyntaxNode& block = node.is("always", "contassign", "port", "func", "task") ? node : outer_block;
  if (&block == &node) {
    set_.clear();
    set_order_.clear();
  }
  if (loop_depth_ > 0 && node.is("if", "case", "assign")) note_first_round(node, block);
  if (node.is("if", "case")) return visit_choice(node, block);
  if (node.is("varref")) note(block, node.target, use);
  if (node.is("varxref")) far_names_.insert(node.name);
  if (is_call(node)) callers_[node.name].insert(&block);
  if (node.is_assignment()) {
    visit(node.children[0], block);
    for (const SyntaxNode* part : parts_of(node.children[1])) note(block, base_of(*part).target, Use::writes);
    return visit(node.children[1], block);
  }
  const int loops = node.is("loop") ? 1 : 0;
  loop_depth_ += loops;
  for (const SyntaxNode& child : node.children) visit(child, block, node.is("sentree") ? Use::waits : use);
  loop_depth_ -= loops;
}

// In a loop, a branch that sets a variable afresh is taken to run first, as in `if (i == 0) sum = 0; else sum +=
// x[i];`.
void BlockUses::note_first_round(const SyntaxNode& statement, const SyntaxNode& block) {
  statement.for_each([&](const SyntaxNode& node) {
    const SyntaxNode* variable = node.is_assignment() ? base_of(node.children[1]).target : nullptr;
    if (variable != nullptr && may_ignore(node.children[0], variable)) note(block, variable, Use::writes);
  });
}

// After a choice, a variable is set only if every branch sets it.
void BlockUses::visit_choice(const SyntaxNode& choice, const SyntaxNode& block) {
  visit(choice.children.at(0), block);
  const auto branches = branches_of(choice);
  const std::size_t set_before = set_order_.size();
  std::map<const SyntaxNode*, std::size_t> setters;
  for (const std::vector<const SyntaxNode*>& branch : branches) {
    for (const SyntaxNode* statement : branch) visit(*statement, block);
    for (; set_order_.size() > set_before; set_order_.pop_back()) {
      ++setters[set_order_.back()];
      set_.erase(set_order_.back());
    }
  }
  for (const auto& [variable, count] : setters) {
    if (count == branches.size()) note(block, variable, Use::writes);
  }
}

void BlockUses::note(const SyntaxNode& block, const SyntaxNode* variable, Use use) {
  if (use == Use::writes && set_.insert(variable).second) set_order_.push_back(variable);
  if (use == Use::reads && set_.contains(variable)) return;
  Use& known = uses_[variable].try_emplace(&block, use).first->second;
  known = std::max(known, use);
}

bool BlockUses::sets_first(const SyntaxNode& block, const SyntaxNode* variable) const {
  const auto blocks = uses_.find(variable);
  return blocks != uses_.end() && blocks->second.contains(&block) && blocks->second.at(&block) == Use::writes;
}

bool BlockUses::is_seen_outside(const SyntaxNode* variable, std::set<const SyntaxNode*> processes) const {
  const auto blocks = uses_.find(variable);
  return blocks != uses_.end() && std::ranges::any_of(blocks->second, [&](const auto& entry) {
           return entry.second != Use::writes && runs_outside(entry.first, processes);
         });
}

// Adds each routine to `inside` as it is looked at, so that none is looked at twice.
bool BlockUses::runs_outside(const SyntaxNode* block, std::set<const SyntaxNode*>& inside) const {
  if (!inside.insert(block).second) return false;
  if (!block->is("func", "task")) return true;
  const auto callers = callers_.find(block->name);
  return callers != callers_.end() &&
         std::ranges::any_of(callers->second, [&](const SyntaxNode* caller) { return runs_outside(caller, inside); });
}

bool may_leave_alone(const SyntaxNode& node, const SyntaxNode* variable) {
  const auto is_of_it = [&](const SyntaxNode* part) { return base_of(*part).target == variable; };
  if (node.is_assignment()) return std::ranges::none_of(parts_of(node.children[1]), is_of_it);
  const auto leaves = [&](const SyntaxNode& child) { return may_leave_alone(child, variable); };
  if (!node.is("if", "case")) return std::ranges::all_of(node.children, leaves);
  return std::ranges::any_of(branches_of(node), [&](const auto& branch) {
    return std::ranges::all_of(branch, [&](const SyntaxNode* statement) { return leaves(*statement); });
  });
}

bool surely_sets(const SyntaxNode& node, const SyntaxNode* variable) {
  if (node.is_assignment()) return node.children[1].target == variable && !node.children[0].is("creset");
  const auto sets = [&](const SyntaxNode& child) { return surely_sets(child, variable); };
  if (node.is("always", "func", "task", "begin", "jumpblock", "caseitem", "initialstatic"))
    return std::ranges::any_of(node.children, sets);
  if (node.is("case")) {
    const auto is_default = [](const SyntaxNode& item) {
      return item.is("caseitem") && !item.children.empty() &&
             (item.children[0].is_assignment() || item.children[0].is("begin", "if", "case"));
    };
    return std::ranges::any_of(node.children, is_default) &&
           std::all_of(node.children.begin() + 1, node.children.end(), sets);
  }
  return node.is("if") && std::ranges::all_of(branches_of(node), [&](const auto& branch) {
           return std::ranges::any_of(branch, [&](const SyntaxNode* statement) { return sets(*statement); });
         });
}

}  // namespace bitexact::meaning
