// Plausible faults of an input with the axis k: its terms meet the wrong ones of another.
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {

void add_input_faults(FaultList& list, NodeId id) {
  if (!list.formula[id].axes.k) return;
  const int per_beat = list.contract.terms_per_beat;
  const auto add = [&](const std::string& how, auto source) {
    list.add(id, FaultKind::lane_order, fmt::format("the terms of {} {}", list.name(id), how), [=](FaultSite& site) {
      const int other = source(static_cast<int>(site.k), site.terms);
      return other >= 0 && other < site.terms ? site.unchanged[other] : Wide{0};
    });
  };
  add("are taken in reverse order", [](int k, int terms) { return terms - 1 - k; });
  add("are swapped with their neighbours", [](int k, int) { return k ^ 1; });
  add("are taken from one k lower", [](int k, int) { return k - 1; });
  add("are taken from one k higher", [](int k, int) { return k + 1; });
  if (per_beat <= 2) return;
  add("are taken in reverse order within a beat",
      [=](int k, int) { return k / per_beat * per_beat + per_beat - 1 - k % per_beat; });
}

}  // namespace bitexact
