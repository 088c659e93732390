#include "tb/suspects/scopes.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_flat_variables = 500'000;

}  // namespace

NameScopes::NameScopes(const SyntaxTree& tree, const fs::path& wrapper_file, FlatDesign& flat)
    : tree_(tree), flat_(flat) {
  for (const auto& [id, file] : tree.files) {
    if (fs::path(file).filename() == wrapper_file.filename() || file.starts_with('<')) continue;
    files_[id] = static_cast<int>(flat.files.size());
    flat.files.push_back(file);
  }
  for (const SyntaxNode& node : tree.root.children) {
    if (node.is("package") && node.name != "std") packages.emplace_back(&node, &open(node, node.name, nullptr));
  }
}

NameScope& NameScopes::open(const SyntaxNode& node, const std::string& name, NameScope* parent) {
  NameScope& scope = scopes_.emplace_back();
  scope.parent = parent;
  if (parent == nullptr) {
    scope.path = name;
  } else if (!name.empty()) {
    if (!parent->path.empty()) scope.path = parent->path + "." + name;
    parent->children[name] = &scope;
  }
  declare(node, scope);
  return scope;
}

void NameScopes::declare(const SyntaxNode& holder, NameScope& scope) {
  for (const SyntaxNode& node : holder.children) {
    if (node.is("var")) {
      add_variable(node, scope);
    } else if (node.is("func", "task")) {
      scope.functions[node.name] = &node;
    } else if (node.is("instance")) {
      if (node.target != nullptr) open(*node.target, node.name, &scope);
    } else if (node.is("begin") && !node.name.empty()) {
      open(node, node.name, &scope);
    } else {
      declare(node, scope);
    }
  }
}

void NameScopes::add_variable(const SyntaxNode& node, NameScope& scope) {
  using Kind = DataType::Kind;
  const DataType* type = &tree_.type_of(node);
  if (type->kind == Kind::unsupported) return;
  Variable variable{.scope = scope.path,
                    .name = node.name,
                    .origin = origin_of(node),
                    .bits = type->bits,
                    .is_parameter = node.is_parameter,
                    .is_top_input = node.direction == "input" && std::ranges::count(scope.path, '.') == 1};
  for (; type->kind == Kind::unpacked_array; type = &tree_.types[type->element])
    variable.dimensions.emplace_back(std::min(type->left, type->right), type->size());
  variable.element_bits = type->bits;
  if (node.is_parameter && !node.children.empty())
    variable.value = static_cast<Uint128>(static_cast<Int128>(constant_of(node.children.back()).value_or(0)));
  variable.is_signed = type->is_signed;
  if (type->kind == Kind::vector) variable.lowest_bit = type->right;
  while (type->kind == Kind::packed_array) type = &tree_.types[type->element];
  variable.lane_bits = type->bits;
  if (flat_.variables.size() == most_flat_variables) throw InputError("the design has too many variables to trace");
  scope.variables[node.name] = static_cast<int>(flat_.variables.size());
  flat_.variables.push_back(std::move(variable));
}

int NameScopes::variable_of(const SyntaxNode& reference, NameScope& scope) const {
  const auto declared_in = [&](const NameScope* holder) {
    const auto found = holder->variables.find(reference.name);
    return found == holder->variables.end() ? -1 : found->second;
  };
  if (reference.is("varxref")) {
    const NameScope* holder = follow(reference.detail, scope);
    return holder == nullptr ? -1 : declared_in(holder);
  }
  // The tree has linked a reference to a variable of its own module. Any other is a package's.
  for (const NameScope* holder = &scope; holder != nullptr && reference.target != nullptr; holder = holder->parent) {
    if (declared_in(holder) >= 0) return declared_in(holder);
  }
  for (const auto& [node, package] : packages) {
    if (declared_in(package) >= 0) return declared_in(package);
  }
  return -1;
}

NameScope* NameScopes::follow(const std::string& path, NameScope& scope) {
  const std::vector<std::string> names =
      split(replace_all(replace_all(replace_all(path, "__BRA__", "["), "__KET__", "]"), "__Viftop", ""), ".");
  NameScope* at = &scope;
  while (!names.empty() && !at->children.contains(names.front()) && at->parent != nullptr) at = at->parent;
  for (const std::string& name : names) {
    const auto child = at->children.find(name);
    if (child == at->children.end()) return nullptr;
    at = child->second;
  }
  return at;
}

std::pair<const SyntaxNode*, NameScope*> NameScopes::function_of(const SyntaxNode& call, NameScope& scope) const {
  for (NameScope* holder = &scope; holder != nullptr; holder = holder->parent) {
    if (holder->functions.contains(call.name)) return {holder->functions.at(call.name), holder};
  }
  for (const auto& [node, package] : packages) {
    if (package->functions.contains(call.name)) return {package->functions.at(call.name), package};
  }
  return {};
}

Origin NameScopes::origin_of(const SyntaxNode& node) const {
  const auto file = files_.find(node.file);
  return {.file = file == files_.end() ? -1 : file->second, .line = node.line, .column = node.column};
}

}  // namespace bitexact
