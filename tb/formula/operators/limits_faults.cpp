// Plausible faults of limits, and of wrapping to a type.
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

// A later clamp that can never act is not built, so it does not catch what a faulty limit lets through.
std::vector<NodeChange> without_idle_clamps(const FaultList& list, NodeId after) {
  std::vector<NodeChange> changes;
  for (const NodeId id : list.nodes) {
    const Node& node = list.formula[id];
    if (id <= after || !is_a(node, OpKind::clamp)) continue;
    const auto range = [&](std::size_t operand) { return list.formula[node.operands[operand]].span.range; };
    if (Range{range(1).max, range(2).min}.contains(range(0)))
      changes.push_back({.node = id, .value = [](FaultSite& site) { return site.operand(0); }});
  }
  return changes;
}

class LimitFaults {
 public:
  LimitFaults(FaultList& list, NodeId id)
      : list_(list),
        id_(id),
        main_(list.main_operand(id)),
        kind_(list.formula[id].text.starts_with("saturate") ? FaultKind::overflow : FaultKind::clamp),
        idle_clamps_(without_idle_clamps(list, id)) {}

  // `outwards` is 1 for an upper limit and -1 for a lower one.
  void add_limit(std::size_t limit, int outwards) {
    const char* which = outwards > 0 ? "upper" : "lower";
    // gives(site) is the result from `least` to `most` steps past the limit.
    const auto add_past = [&](FaultKind kind, const std::string& says, int least, std::optional<int> most, auto gives) {
      add(kind, says, [=, main = main_](FaultSite& site) -> Wide {
        const Wide past = (site.operand(main) - site.operand(limit)) * outwards;
        return past >= least && (!most || past <= *most) ? gives(site) : site.right();
      });
    };
    const auto unlimited = [main = main_](FaultSite& site) { return site.operand(main); };
    const auto inside = [=](FaultSite& site) { return site.operand(limit) - outwards; };
    add_past(kind_, fmt::format("a value just one past the {} limit gets through", which), 1, 1, unlimited);
    add_past(kind_, fmt::format("values past the {} limit get through", which), 1, {}, unlimited);
    add_past(FaultKind::clamp, fmt::format("the {} limit is one too tight", which), 0, {}, inside);
    add_past(FaultKind::clamp, fmt::format("values past the {} limit end up one inside it", which), 1, {}, inside);
    if (is_a(list_.formula[id_], OpKind::clamp)) {
      add_past(FaultKind::overflow, fmt::format("values past the {} limit go to the other limit", which), 1, {},
               [=](FaultSite& site) { return site.operand(3 - limit); });
    }
  }

  void add_whole() {
    add(kind_, "nothing is limited", [main = main_](FaultSite& site) { return site.operand(main); });
    const auto rounding = list_.first_on_path(id_, &Signature::rounds);
    if (!rounding) return;
    Node floored = list_.formula[*rounding];
    floored.rounding = Rounding::floor;
    add(FaultKind::overflow, "the range is checked before the rounding, which then steps over the limit",
        [=, main = main_, rounded = *rounding](FaultSite& site) {
          const Wide checked = site.operand(main) - site.value_of(rounded) + site.result_of(floored);
          const Wide limited = site.result_of(*site.node, main, checked);
          return limited == checked ? site.operand(main) : limited;
        });
  }

 private:
  void add(FaultKind kind, const std::string& says, FaultyValue value) {
    list_.add(id_, kind, fmt::format("in {}, {}", list_.text(id_), says), std::move(value));
    if (idle_clamps_.empty()) return;
    NodeFault uncaught = list_.all.back();
    std::ranges::copy(idle_clamps_, std::back_inserter(uncaught.changes));
    list_.all.push_back(std::move(uncaught));
  }

  FaultList& list_;
  NodeId id_;
  std::size_t main_;
  FaultKind kind_;
  std::vector<NodeChange> idle_clamps_;
};

}  // namespace

void add_extremum_faults(FaultList& list, NodeId id) {
  const bool is_max = is_a(list.formula[id], OpKind::max);
  LimitFaults faults(list, id);
  faults.add_limit(1 - list.main_operand(id), is_max ? -1 : 1);
  const auto other = [](FaultSite& site) { return site.operand(0) + site.operand(1) - site.right(); };
  list.add(id, FaultKind::clamp, fmt::format("{} takes the {} value", list.text(id), is_max ? "lesser" : "greater"),
           other);
  list.add(
      id, FaultKind::signedness, fmt::format("{} compares its values as unsigned", list.text(id)),
      [=](FaultSite& site) { return (site.operand(0) < 0) == (site.operand(1) < 0) ? site.right() : other(site); });
}

void add_clamp_faults(FaultList& list, NodeId id) {
  LimitFaults faults(list, id);
  faults.add_limit(2, 1);
  faults.add_limit(1, -1);
  faults.add_whole();
}

void add_wrap_faults(FaultList& list, NodeId id) {
  list.add(id, FaultKind::overflow, fmt::format("{} saturates", list.text(id)),
           [limits = list.formula[id].type.range()](FaultSite& site) { return limits.nearest(site.operand(0)); });
  list.add(id, FaultKind::overflow, fmt::format("{} does not wrap", list.text(id)),
           [](FaultSite& site) { return site.operand(0); });
}

}  // namespace bitexact
