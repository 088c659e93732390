#include "tb/dut/meaning/live_logic.hpp"

#include "tb/support/digest.hpp"

namespace bitexact {
namespace {

constexpr int outputs = 0;

// It holds statements, and counts only if one of those does.
bool is_block(const SyntaxNode& node) {
  return node.is("netlist", "module", "iface", "package", "begin", "always", "initial", "initialstatic", "if", "case",
                 "caseitem", "loop", "jumpblock", "func", "task");
}

// It decides whether the statements beside it run.
bool is_condition(const SyntaxNode& node) {
  return node.is("sentree", "looptest") ||
         (!node.type.empty() && !is_block(node) && !node.is("var", "typedef", "taskref") &&
          !node.kind.starts_with("assign") && !node.is_assignment());
}

bool has_no_effect(const SyntaxNode& node) {
  return node.is("display", "stop", "finish", "final", "comment", "typedef", "typetable", "constpool", "fflush",
                 "pragma", "timeformat", "dumpctl", "modport");
}

// A module with nothing but inputs can only watch.
bool only_watches(const SyntaxNode& module) {
  const auto reaches_out = [](const SyntaxNode& node) {
    return node.is_assignment() && base_of(node.children[1]).is("varxref");
  };
  const auto is_output = [](const SyntaxNode& node) {
    return node.is("var") && !node.direction.empty() && node.direction != "input";
  };
  const auto has_part = [](const SyntaxNode& node) { return node.is("instance"); };
  return module.is("module") && std::ranges::none_of(module.children, is_output) && !module.contains(reaches_out) &&
         !module.contains(has_part);
}

bool is_watcher(const SyntaxNode& node) {
  return only_watches(node) || (node.is("instance") && node.target != nullptr && only_watches(*node.target));
}

std::string type_text(const SyntaxTree& tree, const DataType& type) {
  const bool is_array = type.kind == DataType::Kind::packed_array || type.kind == DataType::Kind::unpacked_array;
  return fmt::format("{}:{}/{}{:d}{:d}{}", type.left, type.right, type.bits, type.is_signed, type.two_state,
                     is_array ? type_text(tree, tree.types[type.element]) : "");
}

}  // namespace

// A graph of what needs what: a variable needs the statements that write it, and a statement needs what it reads and
// the block that it stands in, whose conditions it depends on. What the outputs can reach in that graph is live.
LiveLogic::LiveLogic(const SyntaxTree& tree) : tree_(tree) {
  add(tree.root, outputs, outputs);
  live_.resize(needs_.size());
  live_[outputs] = true;
  for (std::vector<int> open{outputs}; !open.empty();) {
    const int vertex = open.back();
    open.pop_back();
    for (const int needed : needs_[vertex]) {
      if (!live_[needed]) open.push_back(needed);
      live_[needed] = true;
    }
  }
}

int LiveLogic::vertex_of(const std::string& name) {
  const auto [entry, is_new] = vertices_.try_emplace(name, static_cast<int>(needs_.size()));
  if (is_new) needs_.emplace_back();
  return entry->second;
}

void LiveLogic::add_reads(const SyntaxNode& node, int reader) {
  node.for_each([&](const SyntaxNode& part) {
    if (!part.is_reference() && !part.is("funcref", "taskref")) return;
    const int read = vertex_of(part.name);
    needs_[reader].push_back(read);
  });
}

// `needed_by` needs whatever is not understood here: the outputs do, or else the function that it is in.
void LiveLogic::add(const SyntaxNode& node, int context, int needed_by) {
  if (has_no_effect(node) || is_watcher(node)) return;
  if (node.is("var")) {
    const int variable = vertex_of(node.name);
    if (!node.direction.empty() && node.direction != "input") needs_[needed_by].push_back(variable);
    return add_reads(node, variable);
  }
  if (is_condition(node)) return add_reads(node, context);
  if (node.is("func", "task")) needed_by = vertex_of(node.name);
  const int statement = node.is("begin") ? context : static_cast<int>(needs_.size());
  if (statement != context) needs_.push_back({context});
  if (is_block(node)) {
    for (const SyntaxNode& child : node.children) add(child, statement, needed_by);
    return;
  }
  add_reads(node, statement);
  if (!node.is_assignment() || node.contains([](const SyntaxNode& part) { return part.is("funcref"); }))
    needs_[needed_by].push_back(statement);
  if (!node.is_assignment()) return;
  for (const SyntaxNode* part : parts_of(node.children[1])) {
    const int written = vertex_of(base_of(*part).name);
    needs_[written].push_back(statement);
  }
}

bool LiveLogic::is_live(const std::string& name) const {
  const auto vertex = vertices_.find(name);
  return vertex != vertices_.end() && live_[vertex->second];
}

bool LiveLogic::matters(const SyntaxNode& statement) const {
  if (has_no_effect(statement) || is_condition(statement) || is_watcher(statement)) return false;
  if (statement.is("var", "func", "task")) return is_live(statement.name);
  if (is_block(statement))
    return std::ranges::any_of(statement.children, [&](const SyntaxNode& child) { return matters(child); });
  if (!statement.is_assignment() || statement.contains([](const SyntaxNode& part) { return part.is("funcref"); }))
    return true;
  return std::ranges::any_of(parts_of(statement.children[1]),
                             [&](const SyntaxNode* part) { return is_live(base_of(*part).name); });
}

std::string LiveLogic::digest(const SyntaxNode& node) const {
  std::string text = fmt::format("{} {} {} {} {} {} {}", node.kind, node.name, node.edge, node.detail, node.direction,
                                 node.is("instance") && node.target != nullptr ? node.target->name : "",
                                 type_text(tree_, tree_.type_of(node)));
  for (const SyntaxNode& child : node.children) text += digest(child);
  return digest_of(text);
}

std::string LiveLogic::live_digest(const SyntaxNode& node) const {
  if (!is_block(node)) return digest(node);
  std::string text = node.kind + node.detail + (node.is("begin") ? "" : node.name);
  for (const SyntaxNode& child : node.children) {
    // A branch that does nothing still keeps the next one from running.
    const bool is_branch = child.is("caseitem") || (child.is("begin") && node.is("if") && node.id.empty());
    if (is_branch || is_condition(child) || matters(child)) text += live_digest(child);
  }
  return digest_of(text);
}

std::string LiveLogic::digest() const { return live_digest(tree_.root); }

}  // namespace bitexact
