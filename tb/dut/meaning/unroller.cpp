// A variable that the process has set from constants is known, and any other is a signal. Where a signal chooses, each
// branch is walked, and afterwards a variable is known only if they all leave it the same. What cannot be worked out is
// in doubt: it may be a constant that rules a statement out. So where a statement runs only under such a doubt, or
// after a jump that may have been taken, none of its indices counts as known.
#include "tb/dut/meaning/unroller.hpp"

#include "golden/format.hpp"
#include "tb/dut/meaning/uses.hpp"

namespace bitexact::meaning {
namespace {

using Number = std::optional<Wide>;

constexpr int most_call_depth = 32;
constexpr int most_shift = 1 << 12;
constexpr std::int64_t outside_any_range = 1 << 30;

Wide wrapped(const Wide& value, int bits, bool is_signed = false) { return Format{bits, is_signed}.wrap(value); }

// A string stands for a number that no other has.
Number bits_of_constant(const SyntaxNode& constant) {
  if (constant.name.find('"') == std::string::npos) return constant_of(constant, false);
  Wide number = 0;
  for (const char letter : constant.name) number = (number << 8) + static_cast<unsigned char>(letter);
  return number;
}

// A pattern's name is such as 4'b1zz0.
bool fits_pattern(Wide value, const std::string& pattern) {
  for (auto digit = pattern.rbegin(); digit != pattern.rend() && *digit != 'b'; ++digit) {
    if ((*digit == '0' || *digit == '1') && (value & 1) != *digit - '0') return false;
    value = value >> 1;
  }
  return true;
}

bool is_signed_operator(const SyntaxNode& node) {
  return node.is("lts", "ltes", "gts", "gtes", "divs", "moddivs", "shiftrs", "shiftrsovr", "extends");
}

Number unary(const SyntaxNode& node, const Wide& operand) {
  if (node.is("extend", "extends")) return operand;
  if (node.is("negate")) return -operand;
  if (node.is("clog2")) return operand > 1 ? bit_length(operand - 1) : 0;
  if (node.is("not")) return -operand - 1;
  if (node.is("redor", "lognot")) return (operand == 0) == node.is("lognot") ? 1 : 0;
  return std::nullopt;
}

std::optional<bool> comparison(const SyntaxNode& node, const Wide& left, const Wide& right) {
  if (node.is("eq", "eqcase", "eqwild")) return left == right;
  if (node.is("neq", "neqcase", "neqwild")) return left != right;
  if (node.is("lt", "lts")) return left < right;
  if (node.is("lte", "ltes")) return left <= right;
  if (node.is("gt", "gts")) return left > right;
  if (node.is("gte", "gtes")) return left >= right;
  return std::nullopt;
}

Number binary(const SyntaxNode& node, const Wide& left, const Wide& right) {
  if (node.is("add")) return left + right;
  if (node.is("sub")) return left - right;
  if (node.is("mul", "muls")) return left * right;
  if (node.is("and", "logand")) return left & right;
  if (node.is("or", "logor", "concat")) return left | right;
  if (node.is("xor")) return left ^ right;
  if (const std::optional<bool> holds = comparison(node, left, right)) return *holds ? 1 : 0;
  if (node.is("div", "divs") && right != 0) return left / right;
  if (node.is("moddiv", "moddivs") && right != 0) return left % right;
  if (right < 0 || right > most_shift) return std::nullopt;
  if (node.is("shiftl", "shiftlovr")) return left << static_cast<int>(right);
  if (node.is("sel") || node.kind.starts_with("shiftr")) return left >> static_cast<int>(right);
  if (node.kind.starts_with("pow") && left == 2) return power_of_two(static_cast<int>(right));
  return std::nullopt;
}

bool is_label(const SyntaxNode& node) {
  return node.is("insiderange") || (!node.type.empty() && !node.is_assignment() && !node.is("taskref", "var"));
}

}  // namespace

void Unroller::walk(const SyntaxNode& block, const Visit& visit) {
  visit_ = visit;
  if (block.is("func", "task", "initialstatic")) return run_children(block);
  run(block);
}

std::optional<std::int64_t> Unroller::index_of(const SyntaxNode& index) {
  const bool is_sure = (doubts_ == 0 && !may_have_left_) || index.is("const");
  const Number bits = is_sure ? value_of(index).bits : std::nullopt;
  if (!bits) return std::nullopt;
  return *bits < outside_any_range && uncut(index) == bits ? static_cast<std::int64_t>(*bits) : outside_any_range;
}

// Verilator cuts the arithmetic of an index to the bits that the range needs, which wraps one that is outside it.
Number Unroller::uncut(const SyntaxNode& index) {
  const bool is_cut = index.is("sel") && constant_of(index.children[1], false) == Number(0);
  if (is_cut || index.is("extend", "extends")) return uncut(index.children[0]);
  if (index.is("add", "sub", "mul", "muls", "shiftl")) {
    const Number left = uncut(index.children[0]);
    const Number right = uncut(index.children[1]);
    return left && right ? binary(index, *left, *right) : std::nullopt;
  }
  const Number bits = value_of(index).bits;
  const DataType& type = tree_.type_of(index);
  return bits && type.is_signed && index.is_reference() ? wrapped(*bits, type.bits, true) : bits;
}

Unroller::Known Unroller::arguments_of(const SyntaxNode& call, const SyntaxNode& routine) {
  Known arguments;
  for (const auto& [formal, actual] : arguments_in(call, routine)) {
    const bool is_sure = actual != nullptr && doubts_ == 0 && !may_have_left_;
    const Value value = is_sure ? value_of(*actual) : Value{.is_in_doubt = true};
    if (formal->direction != "output" && (value.bits || value.is_in_doubt)) arguments[formal] = value.bits;
  }
  return arguments;
}

void Unroller::forget(const SyntaxNode* variable) {
  if (known_.contains(variable)) known_[variable].reset();
}

void Unroller::run(const SyntaxNode& statement) {
  if (has_left_ || statement.is("var", "sentree", "initialstatic")) return;
  if (statement.is_assignment()) return run_assignment(statement);
  if (statement.is("if")) return run_if(statement);
  if (statement.is("case")) return run_case(statement);
  if (statement.is("loop")) return run_loop(statement);
  if (statement.is("jumpblock")) return run_jump_block(statement);
  if (is_call(statement)) return visit_calls(statement);
  // The tree does not say which of the blocks around it a jump leaves.
  if (statement.is("jumpgo")) (jump_blocks_ == 1 && open_choices_ == 0 ? has_left_ : may_have_left_) = true;
  run_children(statement);
}

void Unroller::run_children(const SyntaxNode& block) {
  for (const SyntaxNode& child : block.children) run(child);
}

void Unroller::visit_calls(const SyntaxNode& expression) {
  expression.for_each([&](const SyntaxNode& node) {
    if (is_call(node)) visit_(node);
  });
}

void Unroller::run_assignment(const SyntaxNode& assignment) {
  visit_calls(assignment);
  visit_(assignment);
  if (!assignment.is("assign")) return;
  const SyntaxNode& target = assignment.children[1];
  const Value value = value_of(assignment.children[0]);
  const bool is_whole = target.is("varref");
  for (const SyntaxNode* part : parts_of(target)) {
    const SyntaxNode* variable = base_of(*part).target;
    if (value.bits || value.is_in_doubt) {
      known_[variable] = is_whole && !may_have_left_ ? value.bits : std::nullopt;
    } else if (is_whole) {
      known_.erase(variable);
    } else {
      forget(variable);
    }
  }
}

void Unroller::run_if(const SyntaxNode& choice) {
  visit_calls(choice.children.at(0));
  const Value condition = value_of(choice.children[0]);
  std::vector<Statements> branches = branches_of(choice);
  if (condition.bits) branches.erase(branches.begin() + (*condition.bits != 0 ? 1 : 0));
  run_any_of(branches, condition.is_in_doubt);
}

void Unroller::run_case(const SyntaxNode& choice) {
  const SyntaxNode& selector = choice.children.at(0);
  visit_calls(selector);
  std::vector<Statements> branches;
  Statements otherwise;
  bool is_in_doubt = false;
  for (const SyntaxNode& item : choice.children) {
    if (!item.is("caseitem") || item.children.empty()) continue;
    if (!is_label(item.children[0])) otherwise = {&item};
    bool may_match = false;
    bool surely_matches = false;
    for (auto label = item.children.begin(); label != item.children.end() && is_label(*label); ++label) {
      const Value match = matches(selector, *label);
      may_match |= match.bits != Number(0);
      surely_matches |= match.bits == Number(1);
      is_in_doubt |= match.is_in_doubt;
    }
    if (may_match) branches.push_back({&item});
    if (surely_matches) return run_any_of(branches, is_in_doubt);
  }
  branches.push_back(otherwise);
  run_any_of(branches, is_in_doubt);
}

Unroller::Value Unroller::matches(const SyntaxNode& selector, const SyntaxNode& label) {
  const auto verdict = [](bool holds) { return Value{.bits = holds ? 1 : 0}; };
  const Value value = value_of(selector);
  if (has_digit(label, 'z') || has_digit(label, 'x'))
    return value.bits ? verdict(fits_pattern(*value.bits, label.name)) : value;
  const Value low = value_of(label.is("insiderange") ? label.children.at(0) : label);
  const Value high = label.is("insiderange") ? value_of(label.children.at(1)) : low;
  if (!value.bits || !low.bits || !high.bits)
    return {.is_in_doubt = value.is_in_doubt || low.is_in_doubt || high.is_in_doubt};
  // A range that starts below 0 wraps.
  if (*low.bits > *high.bits) return verdict(*value.bits >= *low.bits || *value.bits <= *high.bits);
  return verdict(*low.bits <= *value.bits && *value.bits <= *high.bits);
}

void Unroller::run_any_of(const std::vector<Statements>& branches, bool is_in_doubt) {
  const auto run_all = [&](const Statements& statements) {
    for (const SyntaxNode* statement : statements) run(*statement);
  };
  if (branches.size() == 1) return run_all(branches[0]);
  const Known before = known_;
  std::vector<Known> outcomes;
  ++open_choices_;
  doubts_ += is_in_doubt ? 1 : 0;
  for (const Statements& branch : branches) {
    run_all(branch);
    outcomes.push_back(std::exchange(known_, before));
  }
  doubts_ -= is_in_doubt ? 1 : 0;
  --open_choices_;
  known_.clear();
  for (const Known& outcome : outcomes) {
    for (const auto& entry : outcome) {
      if (known_.contains(entry.first)) continue;
      const auto agrees = [&](const Known& other) {
        return other.contains(entry.first) && other.at(entry.first) == entry.second;
      };
      const bool is_same = std::ranges::all_of(outcomes, agrees);
      if (is_same || is_in_doubt || !entry.second) known_[entry.first] = is_same ? entry.second : std::nullopt;
    }
  }
}

void Unroller::run_loop(const SyntaxNode& loop) {
  for (bool goes_on = true; goes_on;) {
    for (const SyntaxNode& child : loop.children) {
      run(child);
      if (has_left_) return;
      if (!child.is("looptest")) continue;
      const Number test = value_of(child.children.at(0)).bits;
      if (test == Number(0)) return;
      goes_on = test.has_value() && rounds_ > 0;
      if (!goes_on) break;
    }
    goes_on &= rounds_-- > 0;
  }
  // One more round stands for all the rest.
  const auto doubt_what_changes = [&](const SyntaxNode& node) {
    if (!node.is("assign") || !node.is_assignment()) return;
    for (const SyntaxNode* part : parts_of(node.children[1])) known_[base_of(*part).target].reset();
  };
  loop.for_each(doubt_what_changes);
  Statements round;
  for (const SyntaxNode& child : loop.children) round.push_back(&child);
  run_any_of({round, {}}, true);
}

// Some versions put two blocks around one body.
void Unroller::run_jump_block(const SyntaxNode& block) {
  const bool is_doubled =
      block.children.size() == 2 && block.children[0].is("jumpblock") && block.children[1].is("jumplabel");
  if (is_doubled) return run(block.children[0]);
  const int outer_choices = std::exchange(open_choices_, 0);
  ++jump_blocks_;
  run_children(block);
  --jump_blocks_;
  open_choices_ = outer_choices;
  has_left_ = false;
  may_have_left_ &= jump_blocks_ > 0;
}

Unroller::Value Unroller::value_of(const SyntaxNode& expression) {
  if (expression.is("const")) {
    const Number bits = bits_of_constant(expression);
    return {.bits = bits, .is_in_doubt = !bits};
  }
  if (expression.is("varref")) return value_of_variable(expression.target);
  if (expression.is("arraysel")) return value_of_element(expression);
  if (expression.is("funcref")) return value_of_call(expression);
  if (!expression.is("cond")) return value_of_operator(expression);
  const Value condition = value_of(expression.children.at(0));
  return condition.bits ? value_of(expression.children.at(*condition.bits != 0 ? 1 : 2))
                        : value_of_operator(expression);
}

Unroller::Value Unroller::value_of_variable(const SyntaxNode* variable) const {
  if (variable == nullptr || variable->is_parameter) return {.is_in_doubt = true};
  const auto found = known_.find(variable);
  return found == known_.end() ? Value{} : Value{.bits = found->second, .is_in_doubt = !found->second};
}

// Only the elements of a parameter are known.
Unroller::Value Unroller::value_of_element(const SyntaxNode& select) {
  const SyntaxNode* array = select.children.at(0).target;
  if (array == nullptr || !array->is_parameter || array->children.empty()) return value_of_operator(select);
  const std::vector<SyntaxNode>& items = array->children.back().children;
  const Number index = value_of(select.children.at(1)).bits;
  const bool lists_each = std::ssize(items) == tree_.type_of(*array).size() && items[0].is("inititem");
  if (!index || !lists_each || *index >= items.size()) return {.is_in_doubt = true};
  return value_of(items[static_cast<std::size_t>(*index)].children.at(0));
}

Unroller::Value Unroller::value_of_call(const SyntaxNode& call) {
  const auto is_signal = [&](const SyntaxNode& argument) {
    const Value value = argument.children.empty() ? Value{} : value_of(argument.children[0]);
    return !value.bits && !value.is_in_doubt;
  };
  if (!call.children.empty() && std::ranges::all_of(call.children, is_signal)) return {};
  const SyntaxNode* function = rounds_-- > 0 ? routines_.callee_of(call, scope_).routine : nullptr;
  if (function == nullptr || call_depth_ == most_call_depth) return {.is_in_doubt = true};
  Unroller inside(tree_, routines_, *routines_.scope_around(*function), rounds_, arguments_of(call, *function));
  inside.call_depth_ = call_depth_ + 1;
  bool has_effects = false;
  inside.walk(*function,
              [&](const SyntaxNode& node) { has_effects |= is_call(node) && routines_.may_write(node.name); });
  const auto result = std::ranges::find(function->children, function->name, &SyntaxNode::name);
  return inside.value_of_variable(has_effects || result == function->children.end() ? nullptr : &*result);
}

Unroller::Value Unroller::value_of_operator(const SyntaxNode& node) {
  std::vector<Wide> operands;
  bool is_in_doubt = false;
  for (const SyntaxNode& child : node.children) {
    const Value operand = value_of(child);
    is_in_doubt |= operand.is_in_doubt;
    if (!operand.bits) continue;
    const int width = tree_.type_of(child).bits;
    if (node.is("and", "logand") && *operand.bits == 0) return {.bits = 0};
    if (node.is("or", "logor") && width == 1 && *operand.bits == 1) return {.bits = 1};
    operands.push_back(is_signed_operator(node) && width > 0 ? wrapped(*operand.bits, width, true) : *operand.bits);
  }
  if (operands.empty() || operands.size() < node.children.size()) return {.is_in_doubt = is_in_doubt};
  if (node.is("concat")) operands[0] = operands[0] << tree_.type_of(node.children.back()).bits;
  const Number bits = operands.size() == 1 ? unary(node, operands[0]) : binary(node, operands[0], operands[1]);
  const int width = tree_.type_of(node).bits;
  return bits && width > 0 ? Value{.bits = wrapped(*bits, width)} : Value{.is_in_doubt = true};
}

}  // namespace bitexact::meaning
