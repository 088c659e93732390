#include "tb/formula/faults.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_faults = 200'000;

FaultKind role_from_name(std::string_view name) {
  constexpr auto roles = std::to_array<std::pair<std::string_view, FaultKind>>({{"bias", FaultKind::bias},
                                                                                {"zero", FaultKind::zero_point},
                                                                                {"clamp", FaultKind::clamp},
                                                                                {"relu", FaultKind::clamp}});
  for (const auto& [word, role] : roles) {
    if (name.find(word) != std::string_view::npos) return role;
  }
  return FaultKind::unknown;
}

}  // namespace

FaultList::FaultList(const Contract& bound, const std::vector<NodeId>& roots, std::vector<bool> given)
    : contract(bound),
      formula(*bound.formula),
      roots_(roots),
      given_(std::move(given)),
      users_(formula.nodes.size()),
      depths_(formula.nodes.size()),
      roles_(formula.nodes.size()) {
  for (NodeId id = 0; id < formula.nodes.size(); ++id) {
    for (const NodeId operand : formula[id].operands) depths_[id] = std::max(depths_[id], depths_[operand] + 1);
    if (is_a(formula[id], OpKind::input)) roles_[id] = role_from_name(formula[id].text);
  }
  for (NodeId id = formula.nodes.size(); id-- > 0;) {
    if (users_[id].empty() && std::ranges::count(roots, id) == 0) continue;
    nodes.push_back(id);
    for (std::size_t i = 0; i < formula[id].operands.size() && !given_[id]; ++i) {
      const NodeId operand = formula[id].operands[i];
      if (std::ranges::count(users_[operand], id) == 0) users_[operand].push_back(id);
      if (roles_[operand] == FaultKind::unknown && !formula[operand].span.constant())
        roles_[operand] = role_from_use(id, i);
    }
  }
  std::ranges::reverse(nodes);
}

void FaultList::add(NodeId id, FaultKind kind, std::string says, FaultyValue value) {
  all.push_back({.kind = kind, .says = std::move(says), .changes = {{.node = id, .value = std::move(value)}}});
}

void FaultList::add_to_operand(NodeId id, std::size_t operand, FaultKind kind, std::string says, FaultyValue value) {
  add(id, kind, std::move(says), std::move(value));
  all.back().changes.back().operand = operand;
}

void FaultList::add_variant(NodeId id, FaultKind kind, std::string says, Node variant) {
  add(id, kind, std::move(says), [variant = std::move(variant)](FaultSite& site) { return site.result_of(variant); });
}

std::string FaultList::text(NodeId id) const {
  const Node& node = formula[id];
  if (is_a(node, OpKind::constant)) return node.number.str();
  // A step of a function such as rescale() is "the product in rescale(...)".
  const std::size_t start = node.text.starts_with("the ") ? node.text.find(" in ") : std::string::npos;
  if (start == std::string::npos) return "'" + node.text + "'";
  return fmt::format("{} in '{}'", node.text.substr(0, start), node.text.substr(start + 4));
}

std::string FaultList::name(NodeId id) const {
  for (const NodeId user : users_[id]) {
    if (is_a(formula[user], OpKind::line) && !formula[id].operands.empty() && !is_a(formula[id], OpKind::line))
      return text(user);
  }
  return text(id);
}

std::size_t FaultList::main_operand(NodeId id) const {
  const Node& node = formula[id];
  if (is_a(node, OpKind::select)) return 1;
  if (!is_a(node, {OpKind::add, OpKind::subtract, OpKind::multiply, OpKind::min, OpKind::max})) return 0;
  const auto weight = [&](std::size_t i) {
    const Node& operand = formula[node.operands[i]];
    const bool is_data = !operand.span.constant() && role_from_name(operand.text) == FaultKind::unknown;
    return std::tuple(operand.axes.k, operand.mixes_terms, is_data || !operand.operands.empty(),
                      depths_[node.operands[i]]);
  };
  return weight(1) > weight(0) ? 1 : 0;
}

std::vector<NodeId> FaultList::main_path(NodeId id) const {
  std::vector<NodeId> path;
  for (; !given_[id] && !formula[id].operands.empty(); id = formula[id].operands[main_operand(id)]) {
    if (!is_a(formula[id], OpKind::line)) path.push_back(id);
  }
  path.push_back(id);
  return path;
}

std::optional<NodeId> FaultList::first_on_path(NodeId id, bool Signature::*trait) const {
  for (const NodeId step : main_path(id)) {
    if (formula[step].op->signature.*trait) return step;
  }
  return std::nullopt;
}

bool FaultList::feeds_product(NodeId id) const {
  return std::ranges::any_of(users_[id], [&](NodeId user) {
    return is_a(formula[user], OpKind::multiply) || (is_a(formula[user], OpKind::line) && feeds_product(user));
  });
}

FaultKind FaultList::role_from_use(NodeId id, std::size_t operand) const {
  const Node& node = formula[id];
  if (roles_[id] != FaultKind::unknown && !node.op->signature.reduces) return roles_[id];
  if (operand == main_operand(id)) return FaultKind::unknown;
  if (is_a(node, {OpKind::round, OpKind::divide, OpKind::shift_left})) return FaultKind::shift;
  if (is_a(node, {OpKind::clamp, OpKind::min, OpKind::max})) return FaultKind::clamp;
  if (is_a(node, OpKind::accumulate)) return FaultKind::bias;
  const Node& side = formula[node.operands[operand]];
  if ((!is_a(node, OpKind::add) && !is_a(node, OpKind::subtract)) || !side.operands.empty() || side.axes.k)
    return FaultKind::unknown;
  if (first_on_path(id, &Signature::rounds)) return FaultKind::zero_point;
  if (first_on_path(id, &Signature::reduces)) return FaultKind::bias;
  // A zero point serves many values. The difference of two with the same axes has none.
  const bool is_shared = side.axes != formula[node.operands[main_operand(id)]].axes;
  return is_a(node, OpKind::subtract) && is_shared && feeds_product(id) ? FaultKind::zero_point : FaultKind::unknown;
}

FaultKind FaultList::role(NodeId id, FaultKind otherwise) const {
  return roles_[id] != FaultKind::unknown ? roles_[id] : otherwise;
}

FaultKind FaultList::operand_role(NodeId id, std::size_t operand, FaultKind otherwise) const {
  const FaultKind from_use = role_from_use(id, operand);
  return from_use != FaultKind::unknown ? from_use : role(formula[id].operands[operand], otherwise);
}

FaultKind FaultList::width_kind(NodeId id) const {
  const Node& node = formula[id];
  if (roles_[id] != FaultKind::unknown) return roles_[id];
  if (is_a(node, OpKind::multiply)) return FaultKind::product_width;
  if (first_on_path(id, &Signature::rounds)) return FaultKind::overflow;
  const Line* raw = formula.find(Result::raw);
  if (node.mixes_terms || (raw != nullptr && main_path(raw->node).front() == main_path(id).front()))
    return FaultKind::acc_width;
  if (is_a(node, OpKind::subtract)) {
    const FaultKind named = role_from_name(formula[node.operands[1]].text);
    if (named == FaultKind::zero_point || role_from_use(id, 1) == FaultKind::zero_point) return FaultKind::zero_point;
  }
  return feeds_product(id) ? FaultKind::product_width : FaultKind::overflow;
}

void list_faults(FaultList& list) {
  const auto add_own_faults = [](FaultList& to, NodeId id) {
    if (!to.formula[id].span.constant()) to.formula[id].op->add_faults(to, id);
  };
  for (const auto add : {+add_own_faults, add_width_faults, add_order_faults, add_value_faults, add_stuck_bits}) {
    for (const NodeId id : list.nodes) {
      if (list.all.size() < most_faults) add(list, id);
    }
  }
}

}  // namespace bitexact
