#include "tb/dut/meaning/routines.hpp"

namespace bitexact::meaning {
namespace {

// A function's result is a variable of its own name.
bool is_formal(const SyntaxNode& node, const SyntaxNode& routine) {
  return node.is("var") && !node.direction.empty() && node.name != routine.name;
}

bool gives_value(const SyntaxNode& formal, const SyntaxNode& routine) {
  const auto sets_it = [&](const SyntaxNode& node) {
    return node.is_assignment() && base_of(node.children[1]).target == &formal;
  };
  return formal.direction == "ref" ? routine.contains(sets_it)
                                   : formal.direction == "output" || formal.direction == "inout";
}

}  // namespace

Routines::Routines(const SyntaxTree& tree, Hierarchy& hierarchy, TreeText& text) : hierarchy_(hierarchy), text_(text) {
  for (const SyntaxNode& unit : tree.root.children) {
    if (unit.is("module", "iface", "package")) index(tree, unit);
  }
}

void Routines::index(const SyntaxTree& tree, const SyntaxNode& scope) {
  for (const SyntaxNode& child : scope.children) {
    if (!child.is("begin", "func", "task")) continue;
    scopes_around_[&child] = &scope;
    if (child.is("begin")) {
      index(tree, child);
      continue;
    }
    Namesakes& namesakes = by_name_[child.name];
    namesakes.declarations.insert(tree.spot_of(child));
    namesakes.all.push_back(&child);
    if (scope.is("package")) namesakes.by_package[scope.name] = &child;
  }
}

const SyntaxNode* Routines::scope_around(const SyntaxNode& node) const {
  const auto found = scopes_around_.find(&node);
  return found == scopes_around_.end() ? nullptr : found->second;
}

bool Routines::may_write(const std::string& name) {
  Namesakes& namesakes = by_name_[name];
  if (namesakes.may_write) return *namesakes.may_write;
  namesakes.may_write = false;  // It may call itself.
  const bool writes = std::ranges::any_of(namesakes.all, [&](const auto* one) { return writes_beyond_itself(*one); });
  namesakes.may_write = writes;
  return writes;
}

bool Routines::writes_beyond_itself(const SyntaxNode& routine) {
  std::set<const SyntaxNode*> own;
  routine.for_each([&](const SyntaxNode& node) {
    if (node.is("var")) own.insert(&node);
  });
  const auto is_foreign = [&](const SyntaxNode* part) { return !own.contains(base_of(*part).target); };
  return routine.contains([&](const SyntaxNode& node) {
    if (is_call(node)) return may_write(node.name);
    if (is_formal(node, routine)) return gives_value(node, routine);
    return node.is_assignment() &&
           (node.is("assigndly") || std::ranges::any_of(parts_of(node.children[1]), is_foreign));
  });
}

Routines::Callee Routines::callee_of(const SyntaxNode& call, const SyntaxNode& scope) {
  const Namesakes& namesakes = by_name_[call.name];
  const SyntaxNode* nearest = nullptr;
  for (const SyntaxNode* outer = &scope; outer != nullptr && nearest == nullptr; outer = scope_around(*outer))
    nearest = hierarchy_.declared(*outer, call.name, "func", "task");
  if (nearest == nullptr && namesakes.by_package.size() == 1) nearest = namesakes.by_package.begin()->second;
  if (nearest != nullptr && namesakes.declarations.size() == 1 && call.detail.empty()) return {.routine = nearest};

  const std::string qualifier = qualifier_of(call);
  if (qualifier.empty()) return {.routine = nearest};
  const auto packaged = namesakes.by_package.find(qualifier);
  return packaged == namesakes.by_package.end() ? Callee{.path = qualifier} : Callee{.routine = packaged->second};
}

// What stands before the last `.` or `::` of a call. The JSON dump has a path, the XML dump has not.
std::string Routines::qualifier_of(const SyntaxNode& call) {
  if (!call.detail.empty()) return call.detail;
  const std::optional<int> name = text_.token_of(call);
  if (!name) return {};
  const SourceText& text = text_.tokens();
  int first = *name;
  while (text[first - 1].is(".", "::")) {
    first -= 2;
    while (text[first].is("]")) first = text.partner(first) - 1;
  }
  return replace_all(text.between(first, *name - 2), " ", "");
}

std::vector<Argument> arguments_in(const SyntaxNode& call, const SyntaxNode& routine) {
  std::vector<Argument> arguments;
  for (const SyntaxNode& node : routine.children) {
    if (is_formal(node, routine)) arguments.push_back({.formal = &node});
  }
  auto in_its_place = arguments.begin();
  for (const SyntaxNode& given : call.children) {
    if (!given.is("arg") || in_its_place == arguments.end()) continue;
    const auto has_that_name = [&](const Argument& argument) { return argument.formal->name == given.name; };
    const auto argument = given.name.empty() ? in_its_place : std::ranges::find_if(arguments, has_that_name);
    if (argument != arguments.end() && !given.children.empty()) argument->actual = &given.children[0];
    ++in_its_place;
  }
  return arguments;
}

std::vector<const SyntaxNode*> outputs_of(const SyntaxNode& call, const SyntaxNode& routine) {
  std::vector<const SyntaxNode*> outputs;
  for (const auto& [formal, actual] : arguments_in(call, routine)) {
    if (actual != nullptr && gives_value(*formal, routine)) outputs.push_back(actual);
  }
  return outputs;
}

}  // namespace bitexact::meaning
