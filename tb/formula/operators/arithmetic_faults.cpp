// Plausible faults of sums, differences and products of two values.
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

// Of `main + offset`, where the main operand has been summed or rounded.
void add_offset_faults(FaultList& list, NodeId id, std::size_t main) {
  const Node& node = list.formula[id];
  const std::size_t side = 1 - main;
  const NodeId before = list.main_path(node.operands[main]).front();
  const Node& step = list.formula[before];
  const std::string offset = list.name(node.operands[side]);
  const FaultKind kind = list.operand_role(id, side, FaultKind::unknown);
  if (step.op->signature.reduces) {
    const int per_beat = list.contract.terms_per_beat;
    list.add_to_operand(id, side, kind, fmt::format("{} is added with every beat", offset),
                        [=](FaultSite& site) { return site.right() * ((site.terms + per_beat - 1) / per_beat); });
  }
  if (is_a(step, OpKind::round)) {
    list.add(id, kind, fmt::format("{} is added before the rounding, not after it", offset),
             [&step, side](FaultSite& site) {
               const int places = static_cast<int>(site.value_of(step.operands[1]));
               return site.result_of(step, 0, site.value_of(step.operands[0]) + (site.operand(side) << places));
             });
  }
}

// Of (a - a0) * (b - b0), which hardware often multiplies out.
void add_centred_product_faults(FaultList& list, NodeId id) {
  const Node &a = list.formula[list.formula[id].operands[0]], &b = list.formula[list.formula[id].operands[1]];
  if (!is_a(a, OpKind::subtract) || !is_a(b, OpKind::subtract)) return;
  const auto of_zeros = [&a, &b](FaultSite& site) {
    return site.value_of(a.operands[1]) * site.value_of(b.operands[1]);
  };
  list.add(id, FaultKind::zero_point,
           fmt::format("the product of {} and {} is left out", list.name(a.operands[1]), list.name(b.operands[1])),
           [=](FaultSite& site) { return site.right() - of_zeros(site); });
  const int per_beat = list.contract.terms_per_beat;
  if (per_beat == 1 || !list.formula[id].axes.k) return;
  list.add(id, FaultKind::zero_point, "the padding of a short last beat counts as the integer 0, not as the zero point",
           [=](FaultSite& site) {
             const int padded = site.k == 0 ? per_beat - 1 - (site.terms - 1) % per_beat : 0;
             return site.right() + of_zeros(site) * padded;
           });
}

}  // namespace

void add_addition_faults(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  const bool subtracts = is_a(node, OpKind::subtract);
  for (const std::size_t side : {1, 0}) {
    if (list.formula[node.operands[side]].span.range == only(0)) continue;
    const auto add = [&](FaultKind otherwise, const char* does, int factor) {
      list.add_to_operand(id, side, list.operand_role(id, side, otherwise),
                          fmt::format("in {}, {} {}", list.text(id), list.name(node.operands[side]), does),
                          [=](FaultSite& site) { return site.right() * factor; });
    };
    add(FaultKind::dropped_term, "is left out", 0);
    add(FaultKind::signedness, subtracts && side == 1 ? "is added, not subtracted" : "is subtracted, not added", -1);
    add(FaultKind::dropped_term, "counts twice", 2);
  }
  if (!subtracts) return add_offset_faults(list, id, list.main_operand(id));
  if (list.operand_role(id, 1, FaultKind::unknown) != FaultKind::zero_point) return;
  list.add(id, FaultKind::zero_point,
           fmt::format("where {} equals {}, as in padding, the integer 0 is used in its place",
                       list.name(node.operands[0]), list.name(node.operands[1])),
           [](FaultSite& site) { return site.right() == 0 ? -site.operand(1) : site.right(); });
}

void add_product_faults(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  for (const std::size_t side : {1, 0}) {
    list.add_to_operand(id, side, node.axes.k ? FaultKind::unknown : FaultKind::shift,
                        fmt::format("in {}, {} is left out", list.text(id), list.name(node.operands[side])),
                        [](FaultSite&) { return 1; });
  }
  add_centred_product_faults(list, id);
  const Wide a = list.formula[node.operands[0]].span.range.min, b = list.formula[node.operands[1]].span.range.min;
  if (a >= 0 && b >= 0) return;
  for (const int factor : {0, -1}) {
    list.add(id, FaultKind::most_negative,
             fmt::format("in {}, {} * {} gives {}", list.text(id), a, b, factor == 0 ? "0" : "the wrong sign"),
             [=](FaultSite& site) {
               return site.operand(0) == a && site.operand(1) == b ? site.right() * factor : site.right();
             });
  }
}

}  // namespace bitexact
