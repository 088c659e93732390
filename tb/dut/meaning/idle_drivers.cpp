// Whatever is in doubt counts as active, so the design is refused: a driver that was wrongly left out could hide a
// fault.
#include "tb/dut/meaning/idle_drivers.hpp"

namespace bitexact::meaning {
namespace {

// In `output logic [7:0] q`, unlike `output [7:0] q`, two names follow the direction.
bool has_data_type(const SourceText& text, int direction) {
  int index = direction + 1;
  const auto skip_sign_and_ranges = [&] {
    while (text[index].is("signed", "unsigned", "[")) index = text.partner(index) + 1;
  };
  skip_sign_and_ranges();
  ++index;
  skip_sign_and_ranges();
  return text[index].kind == Token::Kind::name || text[index].is("::");
}

// Verilog may give a port its type in a second declaration.
bool is_declared_again_as_variable(const SourceText& text, int name) {
  for (int index = name + 1; index < text.size() && !text[index].is("endmodule"); ++index) {
    if (!text[index].is("reg", "logic", "integer") || !text[index - 1].is(";")) continue;
    const auto ends_search = [&](const Token& token) { return token.is(";", text[name].text); };
    if (!text[text.find_on_level(index, ends_search)].is(";")) return true;
  }
  return false;
}

std::string test_of_parameters(const SyntaxTree& tree, const SyntaxNode& module) {
  std::string test;
  for (const SyntaxNode& node : module.children) {
    if (!node.is_parameter || node.is_local || node.children.empty() || !is_identifier(node.name)) continue;
    const DataType& type = tree.type_of(node);
    const std::optional<Wide> value = constant_of(node.children.back(), type.is_signed);
    if (value && type.bits > 0)
      test += fmt::format(" && {} == {}{}'sd{}", node.name, *value < 0 ? "-" : "", type.bits + 1, magnitude(*value));
  }
  return test;
}

}  // namespace

IdleDrivers::IdleDrivers(const SyntaxTree& tree, const DriverTable& table, const BitLayout& layout, TreeText& text,
                         Hazards& hazards)
    : tree_(tree), table_(table), layout_(layout), text_(text), hazards_(hazards) {
  tree.root.for_each([&](const SyntaxNode& node) {
    if (node.is("varxref")) far_names_.insert(node.name);
    const bool is_two_way = node.is("port") && node.direction != "input" && node.direction != "output";
    const bool may_drive = is_two_way || node.is("iface", "initial", "initialstatic", "readmem", "pull", "alias") ||
                           (node.kind.starts_with("assign") && !node.is_assignment());
    if (may_drive)
      node.for_each([&](const SyntaxNode& part) { driven_otherwise_.insert(part.is("var") ? &part : part.target); });
  });
}

bool IdleDrivers::leave_out(Variable variable, const Driver& driver) {
  const SyntaxNode& statement = *driver.statement;
  // Two drivers of a variable are unlawful, whatever they drive.
  if (!variable->is("var") || !is_idle(statement) || !is_net(variable)) return false;
  const auto [edited, is_new] = edited_.try_emplace(tree_.spot_of(statement), false);
  if (!is_new) return edited->second;
  if (const std::optional<std::string> condition = condition_of_idle(edited->first))
    edited->second = statement.is("port") ? *condition == "1" && disconnect(statement) : skip(statement, *condition);
  return edited->second;
}

bool IdleDrivers::is_idle(const SyntaxNode& statement) {
  const auto [known, is_new] = idle_.try_emplace(&statement, false);
  if (!is_new) return known->second;
  if (statement.is("contassign")) {
    known->second = floats(statement.children[0]) && is_plain_copy(statement);
  } else if (statement.is("port") && statement.children.empty()) {
    known->second = true;
  } else if (statement.is("port") && statement.target != nullptr && statement.direction != "inout") {
    const SyntaxNode& outside = statement.children[0];
    const std::int64_t width = layout_.width_of(*statement.target);
    const bool is_extended = outside.is("extend", "extends") || layout_.width_of(outside) != width;
    known->second =
        !is_extended && (statement.direction == "input" ? floats(outside) : floats(statement.target, {.end = width}));
  }
  return known->second;
}

bool IdleDrivers::floats(const SyntaxNode& value) {
  if (value.is("concat")) return floats(value.children.at(0)) && floats(value.children.at(1));
  const SyntaxNode& reference = base_of(value);
  if (!reference.is("varref") || reference.target == nullptr) return false;
  // Outside its range a select reads an x.
  const Spot spot = tree_.spot_of(reference);
  if (hazards_.read_selects.contains(spot) || hazards_.unpacked_selects.contains(spot)) return false;
  const Bits bits = layout_.bits_of(value);
  return bits.is_fixed && bits.end - bits.low == layout_.width_of(value) && floats(reference.target, bits);
}

bool IdleDrivers::floats(Variable variable, const Bits& bits) {
  if (driven_otherwise_.contains(variable) || far_names_.contains(variable->name) || !variable->children.empty())
    return false;
  if (variable->direction == "input") {
    const auto ports = table_.connections.find(variable);
    const auto brings_nothing = [&](const SyntaxNode* port) { return is_idle(*port); };
    if (ports == table_.connections.end() || !std::ranges::all_of(ports->second, brings_nothing)) return false;
  }
  const std::vector<Driver>& drivers = table_.drivers_of(variable);
  std::vector<std::int64_t>& reaches = reaches_[variable];
  while (reaches.size() < drivers.size())
    reaches.push_back(std::max(drivers[reaches.size()].bits.end, reaches.empty() ? 0 : reaches.back()));
  auto driver = drivers.begin() + (std::ranges::upper_bound(reaches, bits.low) - reaches.begin());
  for (; driver != drivers.end() && driver->bits.low < bits.end; ++driver) {
    if (driver->bits.end > bits.low && !is_idle(*driver->statement)) return false;
  }
  return is_net(variable);
}

// A variable that nothing drives is an x, not a z. The tree does not tell the two apart.
bool IdleDrivers::is_net(Variable variable) {
  const auto [known, is_new] = nets_.try_emplace(tree_.spot_of(*variable), false);
  const std::optional<int> name = is_new ? text_.token_of(*variable) : std::nullopt;
  if (!name || tree_.type_of(*variable).two_state) return known->second;
  const SourceText& text = text_.tokens();
  const int keyword = text_.keyword_of(*variable).value_or(0);
  known->second =
      text[keyword].is("wire", "tri", "input") ||
      (text[keyword].is("output") && !has_data_type(text, keyword) && !is_declared_again_as_variable(text, *name));
  return known->second;
}

// A gate or an operator makes an x of a z, though the tree may have folded it away.
bool IdleDrivers::is_plain_copy(const SyntaxNode& assignment) {
  const std::optional<int> sign = text_.token_of(assignment);
  const SourceText& text = text_.tokens();
  const auto is_no_operand = [](const Token& token) { return token.kind != Token::Kind::name && !token.is("[", "{"); };
  return sign && text[*sign].is("=") && text[text.find_on_level(*sign + 1, is_no_operand)].is(";", ",");
}

// The parameters need a test only in a module that is elaborated with several sets of them.
void IdleDrivers::list_elaborations() {
  std::map<Spot, int> counts;
  for (const SyntaxNode* module : tree_.modules()) ++counts[tree_.spot_of(*module)];
  for (const SyntaxNode* module : tree_.modules())
    list_elaborations(*module, "1" + (counts[tree_.spot_of(*module)] > 1 ? test_of_parameters(tree_, *module) : ""));
}

void IdleDrivers::list_elaborations(const SyntaxNode& scope, const std::string& condition) {
  const SyntaxNode* loop = nullptr;
  for (const SyntaxNode& child : scope.children) {
    if (child.is("contassign") || (child.is("port") && child.direction == "output"))
      elaborations_[tree_.spot_of(child)].push_back({.statement = &child, .condition = condition});
    if (!child.is("begin", "always", "instance")) continue;
    const std::optional<Wide> round = round_of(loop, child);
    const std::string genvar = round ? text_.genvar_of(*loop) : "";
    list_elaborations(child, genvar.empty() ? condition : fmt::format("{} && {} == {}", condition, genvar, *round));
    if (!round) loop = &child;
  }
}

// A constant expression that holds in just those elaborations of a statement in which it is idle.
std::optional<std::string> IdleDrivers::condition_of_idle(const Spot& spot) {
  if (elaborations_.empty()) list_elaborations();
  std::set<std::string> idle, active;
  for (const auto& [statement, condition] : elaborations_[spot])
    (is_idle(*statement) ? idle : active).insert(condition);
  const auto is_both = [&](const std::string& condition) { return active.contains(condition); };
  if (idle.empty() || std::ranges::any_of(idle, is_both)) return std::nullopt;
  return active.empty() ? "1" : join(idle, " || ");
}

// Only an `assign` of one assignment can go under a generate `if`.
bool IdleDrivers::skip(const SyntaxNode& assignment, const std::string& condition) {
  const SourceText& text = text_.tokens();
  int keyword = text_.token_of(assignment).value_or(0);
  while (keyword > 0 && !text[keyword].is("assign", ";")) keyword = text.partner(keyword) - 1;
  const int end = text.find_on_level(keyword, [](const Token& token) { return token.is(";", ","); });
  if (!text[keyword].is("assign") || !text[end].is(";")) return false;
  hazards_.replacements[text.spot_of(keyword)] = fmt::format("if ({}) begin end else assign", condition);
  return true;
}

bool IdleDrivers::disconnect(const SyntaxNode& port) {
  const SyntaxNode& reference = base_of(port.children.at(0));
  const SourceText& text = text_.tokens();
  const std::optional<int> first = reference.is("varref") ? text_.token_of(reference) : std::nullopt;
  if (!first || !text[*first].is(reference.name) || !text[*first - 1].is("(", ",")) return false;
  const int end = text.find_on_level(*first, [](const Token& token) { return token.is(","); });
  for (int index = *first; index < end; ++index) hazards_.replacements[text.spot_of(index)] = "";
  return true;
}

}  // namespace bitexact::meaning
