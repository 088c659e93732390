// The faults that any node may have, whatever its operator.
#include "tb/formula/faults.hpp"

namespace bitexact {
namespace {

constexpr int widest_register = 64;  // A narrower value may have been extended to any width up to this.
// Bits past a value's range matter only once another fault has made it larger.
constexpr int spare_fault_bits = 2;
constexpr int farthest_shift = 16;
constexpr std::size_t most_uses_told_apart = 3, farthest_move = 4;

// A value as all its users see it, or as one of them does.
struct Carrier {
  FaultList& list;
  NodeId value = 0;
  std::optional<NodeId> user;
  std::size_t operand = 0;

  [[nodiscard]] const Range& range() const { return list.formula[value].span.range; }
  [[nodiscard]] FaultKind role(FaultKind otherwise) const {
    return user ? list.operand_role(*user, operand, otherwise) : list.role(value, otherwise);
  }

  template <class Change>
  void add(FaultKind kind, const std::string& does, Change change) const {
    const FaultyValue changed = [change](FaultSite& site) -> Wide { return change(site.right()); };
    const std::string says = list.name(value) + " " + does;
    if (!user) return list.add(value, kind, says, changed);
    list.add_to_operand(*user, operand, kind, fmt::format("in {}, {}", list.text(*user), says), changed);
  }
};

// The number of a choice is not what its port carries.
bool is_about_a_choice(const Formula& formula, NodeId id) {
  return is_a(formula[id], OpKind::equal) ? is_about_a_choice(formula, formula[id].operands[0])
                                          : is_choice(formula, id);
}

std::vector<Carrier> carriers_of(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  if (node.span.constant() || is_about_a_choice(list.formula, id)) return {};
  std::vector<Carrier> carriers;
  // A line is the same as its operand, unless the design shows it: then it may go wrong after that.
  if (!is_a(node, OpKind::line) || (list.is_shown(id) && !list.users(id).empty()))
    carriers.push_back({.list = list, .value = id});
  const std::vector<NodeId>& users = list.users(id);
  if (users.size() < 2 || users.size() > most_uses_told_apart) return carriers;
  for (const NodeId user : users) {
    const std::vector<NodeId>& operands = list.formula[user].operands;
    const auto operand = static_cast<std::size_t>(std::ranges::find(operands, id) - operands.begin());
    carriers.push_back({.list = list, .value = id, .user = user, .operand = operand});
  }
  return carriers;
}

auto wrapped_to(const Format& type) {
  return [type](const Wide& value) { return type.wrap(value); };
}

void add_widths(const Carrier& carrier) {
  const bool is_signed = carrier.range().min < 0;
  const int needed = carrier.range().signed_bits();
  const FaultKind narrow = carrier.list.width_kind(carrier.value);
  for (int bits = needed; is_signed && bits <= std::clamp(needed + spare_fault_bits, widest_register, widest_fault);
       ++bits) {
    carrier.add(FaultKind::signedness, fmt::format("is read as an unsigned number of {} bits", bits),
                wrapped_to({bits, false}));
  }
  for (int bits = std::min(needed + spare_fault_bits, widest_fault); bits >= 1; --bits) {
    const bool is_only_sign = bits == needed - 1;
    if (!is_signed && is_only_sign) {
      carrier.add(FaultKind::signedness, fmt::format("is read as a signed number of {}", counted(bits, "bit")),
                  wrapped_to({bits}));
    } else {
      carrier.add(narrow, fmt::format("wraps at {}", counted(bits, "bit")), wrapped_to({bits}));
    }
    if (!is_signed || bits < needed) {
      carrier.add(is_signed && is_only_sign ? FaultKind::signedness : narrow,
                  fmt::format("is cut to {} and extended with zeros", counted(bits, "bit")), wrapped_to({bits, false}));
    }
    const Format type{bits, is_signed};
    carrier.add(narrow, fmt::format("saturates at the limits of {}", type.name()),
                [limits = type.range()](const Wide& value) { return limits.nearest(value); });
  }
}

void add_signs(const Carrier& carrier) {
  const Wide least = carrier.range().min;
  const FaultKind kind = carrier.role(FaultKind::signedness);
  carrier.add(kind, "is negated", [](const Wide& value) { return -value; });
  carrier.add(carrier.role(FaultKind::unknown), "has its bits inverted",
              [ones = least < 0 ? Wide{-1} : power_of_two(bit_length(carrier.range().max)) - 1](const Wide& value) {
                return value ^ ones;
              });
  if (least >= 0) return;
  const bool is_of_a_type = least == -power_of_two(bit_length(least) - 1);
  for (const Wide& taken_as : {Wide{0}, -least, least + 1}) {
    carrier.add(is_of_a_type ? FaultKind::most_negative : FaultKind::unknown,
                fmt::format("is taken as {} where it is {}", taken_as, least),
                [=](const Wide& value) { return value == least ? taken_as : value; });
  }
  carrier.add(kind, "loses its sign and keeps its magnitude", [](const Wide& value) { return magnitude(value); });
  carrier.add(FaultKind::clamp, "is taken as 0 where it is negative",
              [](const Wide& value) { return std::max<Wide>(value, 0); });
}

void add_sizes(const Carrier& carrier) {
  carrier.add(carrier.role(FaultKind::unknown), "is taken as 0", [](const Wide&) { return 0; });
  for (const int error : {1, -1, 2, -2}) {
    carrier.add(carrier.role(FaultKind::unknown),
                fmt::format("is {} too {}", std::abs(error), error > 0 ? "large" : "small"),
                [=](const Wide& value) { return value + error; });
  }
  const FaultKind kind = carrier.role(FaultKind::shift);
  for (int places = 1; places <= farthest_shift; ++places) {
    carrier.add(kind, places == 1 ? "is doubled" : fmt::format("is shifted left by {}", places),
                [=](const Wide& value) { return value << places; });
    if (places >= carrier.range().signed_bits() - 1) continue;
    carrier.add(kind, fmt::format("is shifted right by {}", places),
                [=](const Wide& value) { return value >> places; });
  }
}

void add_lost_low_bits(const Carrier& carrier) {
  const bool is_term = carrier.list.formula[carrier.value].axes.k;
  for (int places = 1; places < std::min(carrier.range().signed_bits() - 1, widest_fault); ++places) {
    for (const Rounding rule : usual_roundings) {
      const FaultKind kind = is_term                   ? FaultKind::rounded_terms
                             : rule == Rounding::floor ? FaultKind::rounding
                                                       : FaultKind::recipe;
      carrier.add(carrier.role(kind),
                  fmt::format("loses its low {} ({}){}", counted(places, "bit"),
                              rounding_names.at(static_cast<int>(rule)), is_term ? " in each term" : ""),
                  [=](const Wide& value) { return round_shift(value, places, rule) << places; });
    }
  }
}

void add_other_constants(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  if (list.is_given(id) || is_about_a_choice(list.formula, id)) return;
  for (std::size_t operand = 0; operand < node.operands.size(); ++operand) {
    const Node& constant = list.formula[node.operands[operand]];
    if (!constant.span.constant()) continue;
    const Carrier carrier{.list = list, .value = node.operands[operand], .user = id, .operand = operand};
    const Wide& right = constant.span.value();
    std::vector<Wide> tried{right};
    for (const Wide& other : {right + 1, right - 1, Wide{0}, -right, right * 2, right >> 1, right + 2, right - 2}) {
      if (std::ranges::count(tried, other) > 0) continue;
      tried.push_back(other);
      carrier.add(carrier.role(FaultKind::unknown), fmt::format("is taken as {}", other),
                  [other](const Wide&) { return other; });
    }
  }
}

// Whether the node can be taken out of the path of the data and be put in at another place.
bool can_move(const FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  return !list.is_given(id) && !node.axes.k &&
         is_a(node, {OpKind::add, OpKind::subtract, OpKind::multiply, OpKind::round, OpKind::divide, OpKind::min,
                     OpKind::max, OpKind::clamp, OpKind::wrap, OpKind::abs});
}

// The step `moved` passes its data on as it is, and is applied to the value of `place` instead.
void add_move(FaultList& list, NodeId moved, NodeId place, std::string says) {
  const Node& node = list.formula[moved];
  const std::size_t main = list.main_operand(moved);
  FaultKind kind = node.op->signature.rounds || is_a(node, OpKind::multiply) ? FaultKind::recipe : FaultKind::unknown;
  for (std::size_t side = 0; side < node.operands.size(); ++side) {
    if (side == main) continue;
    if (std::ranges::count(list.formula.cone({node.operands[side]}), place) > 0) return;
    if (kind == FaultKind::unknown) kind = list.operand_role(moved, side, kind);
  }
  list.add(moved, kind, std::move(says), [main](FaultSite& site) { return site.operand(main); });
  list.all.back().changes.push_back(
      {.node = place, .value = [&node, main](FaultSite& site) { return site.result_of(node, main, site.right()); }});
}

}  // namespace

void add_width_faults(FaultList& list, NodeId id) {
  for (const Carrier& carrier : carriers_of(list, id)) add_widths(carrier);
}

void add_order_faults(FaultList& list, NodeId id) {
  if (is_a(list.formula[id], OpKind::line) || list.formula[id].axes.k) return;
  const std::vector<NodeId> path = list.main_path(id);
  for (std::size_t distance = 1; distance + 1 < path.size() && distance <= farthest_move; ++distance) {
    const NodeId earlier = path[distance];
    if (list.formula[earlier].axes.k) return;
    if (can_move(list, earlier)) {
      add_move(
          list, earlier, id,
          fmt::format("the last step of {} comes after that of {}, not before it", list.text(earlier), list.text(id)));
    }
    // One place earlier is the same swap.
    if (distance > 1 && can_move(list, id) && !list.formula[path[distance + 1]].axes.k) {
      add_move(list, id, path[distance + 1],
               fmt::format("the last step of {} is applied to {}", list.text(id), list.name(path[distance + 1])));
    }
  }
}

void add_value_faults(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  if (is_a(node, OpKind::input) && node.span.range == Range{0, 1} && is_about_a_choice(list.formula, id)) {
    const Carrier flag{.list = list, .value = id};
    flag.add(flag.role(FaultKind::unknown), "has the other polarity", [](const Wide& value) { return 1 - value; });
  }
  for (const Carrier& carrier : carriers_of(list, id)) {
    add_signs(carrier);
    add_sizes(carrier);
    add_lost_low_bits(carrier);
  }
  add_other_constants(list, id);
}

void add_stuck_bits(FaultList& list, NodeId id) {
  for (const Carrier& carrier : carriers_of(list, id)) {
    const Format type = Format::narrowest_for(carrier.range());
    for (int bit = 0; bit < std::min(type.bits, widest_fault); ++bit) {
      const Wide mask = power_of_two(bit);
      const FaultKind kind = carrier.role(FaultKind::unknown);
      carrier.add(kind, fmt::format("has its bit {} stuck at 0", bit),
                  [=](const Wide& value) { return type.wrap(value - (value & mask)); });
      carrier.add(kind, fmt::format("has its bit {} stuck at 1", bit),
                  [=](const Wide& value) { return type.wrap(value | mask); });
    }
  }
}

}  // namespace bitexact
