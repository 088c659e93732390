#include "tb/dut/meaning/hierarchy.hpp"

namespace bitexact::meaning {
namespace {

// What a generate block or an instance holds. Null for any other node.
const SyntaxNode* contents_of(const SyntaxNode& node) {
  if (node.is("instance")) return node.target;
  return node.is("begin") ? &node : nullptr;
}

// The lowest and the highest index of an array of instances. One instance alone has the index 0.
std::pair<int, int> indices_of(const SyntaxNode& instance) {
  const auto [left, right] = range_in(instance).value_or(std::pair(0, 0));
  return {std::min(left, right), std::max(left, right)};
}

// Verilator spells a path so that it is a C++ name.
std::vector<std::string> names_along(std::string path) {
  for (const auto& [spelt, meant] : {std::pair("__BRA__", "["), {"__KET__", "]"}, {"__DOT__", "."}, {"__Viftop", ""}})
    path = replace_all(path, spelt, meant);
  return split(path, ".");
}

std::string without_index(const std::string& name) { return name.substr(0, name.find('[')); }

}  // namespace

void Hierarchy::for_each_scope_of(const std::set<const SyntaxNode*>& nodes,
                                  const std::function<void(const Scope&)>& visit) {
  if (nodes.empty()) return;
  std::map<const SyntaxNode*, bool> known;
  const std::function<bool(const SyntaxNode*)> leads_to_one = [&](const SyntaxNode* node) {
    if (node == nullptr) return false;
    const auto [entry, is_new] = known.try_emplace(node, nodes.contains(node));
    if (is_new && !entry->second) entry->second = std::ranges::any_of(node->children, leads_to_one, contents_of);
    return entry->second;
  };
  top_.node = tree_.modules().front();
  for (std::vector<const Scope*> open{&top_}; !open.empty();) {
    const Scope& scope = *open.back();
    open.pop_back();
    if (nodes.contains(scope.node)) visit(scope);
    for (const SyntaxNode& child : scope.node->children) {
      if (!leads_to_one(contents_of(child))) continue;
      const auto [low, high] = indices_of(child);
      for (int index = low; index <= high; ++index) open.push_back(enter(scope, child, index));
    }
  }
}

// The first name is looked for from the innermost scope outwards, and the others below it.
const Scope* Hierarchy::find(const Scope& from, const std::string& path) {
  const std::vector<std::string> names = names_along(path);
  for (const Scope* start = &from; start != nullptr && !names.empty(); start = start->parent) {
    const bool is_here = declared(*start->node, names[0], "begin") != nullptr ||
                         declared(*start->node, without_index(names[0]), "instance", "var") != nullptr;
    if (!is_here && start->node->name != names[0]) continue;
    const Scope* scope = start;
    for (std::size_t at = is_here ? 0 : 1; at < names.size() && scope != nullptr; ++at)
      scope = below(*scope, names[at]);
    return scope;
  }
  return nullptr;
}

const Hierarchy::Names& Hierarchy::names_in(const SyntaxNode& scope) {
  const auto [names, is_new] = names_.try_emplace(&scope);
  if (!is_new) return names->second;
  for (const SyntaxNode& child : scope.children) {
    if (!child.name.empty()) names->second.emplace(child.name, &child);
  }
  return names->second;
}

const Scope* Hierarchy::enter(const Scope& parent, const SyntaxNode& child, int index) {
  const Scope scope{.node = contents_of(child), .instance = child.is("instance") ? &child : nullptr, .parent = &parent};
  return scope.node == nullptr ? nullptr : &scopes_.try_emplace({&parent, &child, index}, scope).first->second;
}

const Scope* Hierarchy::below(const Scope& scope, const std::string& name) {
  if (const SyntaxNode* block = declared(*scope.node, name, "begin")) return enter(scope, *block, 0);
  if (const SyntaxNode* instance = declared(*scope.node, without_index(name), "instance")) {
    const std::vector<std::string> words = split(name, "[]");
    if (!range_in(*instance)) return words.size() == 1 ? enter(scope, *instance, 0) : nullptr;
    const std::optional<Wide> index = words.size() == 2 ? Wide::parse(words[1]) : std::nullopt;
    const auto [low, high] = indices_of(*instance);
    return index && *index >= low && *index <= high ? enter(scope, *instance, static_cast<int>(*index)) : nullptr;
  }
  if (scope.instance == nullptr) return nullptr;
  for (const SyntaxNode& port : scope.instance->children) {
    if (port.is("port") && port.target != nullptr && port.target->name == name && !port.children.empty())
      return connected_interface(*scope.parent, port.children[0]);
  }
  return nullptr;
}

const Scope* Hierarchy::connected_interface(const Scope& outside, const SyntaxNode& connection) {
  const SyntaxNode& reference = base_of(connection);
  if (!reference.is_reference()) return nullptr;
  const std::string path = reference.detail + "." + reference.name;
  if (connection.is_reference()) return find(outside, path);
  const std::optional<Wide> index = connection.is_select() ? constant_of(connection.children[1], false) : std::nullopt;
  const SyntaxNode* array = nullptr;
  for (const Scope* scope = &outside; scope != nullptr && array == nullptr;
       scope = scope->instance ? nullptr : scope->parent)
    array = declared(*scope->node, names_along(reference.name).back(), "instance");
  if (!index || array == nullptr || !reference.is("varref")) return nullptr;
  return find(outside, fmt::format("{}[{}]", path, *index + indices_of(*array).first));  // The tree counts from 0.
}

}  // namespace bitexact::meaning
