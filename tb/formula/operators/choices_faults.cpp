// Plausible faults of comparisons, and of the choice between two values.
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {

void add_comparison_faults(FaultList& list, NodeId id) {
  if (!is_a(list.formula[id], OpKind::less)) return;
  list.add(id, FaultKind::unknown, fmt::format("{} gives the other answer where its sides are equal", list.text(id)),
           [](FaultSite& site) { return site.operand(0) <= site.operand(1) ? 1 : 0; });
  list.add(
      id, FaultKind::signedness, fmt::format("{} compares its sides as unsigned", list.text(id)),
      [](FaultSite& site) { return (site.operand(0) < 0) == (site.operand(1) < 0) ? site.right() : 1 - site.right(); });
}

void add_select_faults(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  for (const std::size_t side : {1, 2}) {
    list.add(id, FaultKind::unknown, fmt::format("{} is always {}", list.name(id), list.name(node.operands[side])),
             [side](FaultSite& site) { return site.operand(side); });
  }
}

}  // namespace bitexact
