// Plausible faults of a rounding: another rule, too few bits on the way, and a shift that goes wrong.
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

constexpr int most_guard_bits = 32, widest_shifter = 64;

int places_of(FaultSite& site) { return static_cast<int>(site.operand(1)); }

void add_other_rules(FaultList& list, NodeId id) {
  const std::string text = list.text(id);
  const auto with_rule = [&](Rounding rule) {
    Node variant = list.formula[id];
    variant.rounding = rule;
    return variant;
  };
  for (int rule = 0; rule < std::ssize(rounding_names); ++rule) {
    if (static_cast<Rounding>(rule) == list.formula[id].rounding) continue;
    list.add_variant(id, FaultKind::rounding, fmt::format("{} rounds as {} does", text, rounding_names.at(rule)),
                     with_rule(static_cast<Rounding>(rule)));
  }
  const Node floor = with_rule(Rounding::floor), ceil = with_rule(Rounding::ceil);
  const Node up = with_rule(Rounding::half_up), down = with_rule(Rounding::half_down);
  list.add(id, FaultKind::rounding, fmt::format("in {}, ties go to the odd neighbour", text), [=](FaultSite& site) {
    const Wide lower = site.result_of(down);
    return (lower & 1) != 0 ? lower : site.result_of(up);
  });
  list.add(id, FaultKind::rounding, fmt::format("in {}, inexact results go away from zero", text),
           [=](FaultSite& site) { return site.result_of(site.operand(0) < 0 ? floor : ceil); });
}

void add_hardware_rules(FaultList& list, NodeId id) {
  const std::string text = list.text(id);
  list.add(id, FaultKind::rounding, fmt::format("in {}, the lowest bit is always set, even in exact results", text),
           [](FaultSite& site) { return site.operand(0) >> places_of(site) | (places_of(site) > 0 ? 1 : 0); });
  list.add(id, FaultKind::rounding,
           fmt::format("in {}, a half is added or taken off by the sign, and the result is then rounded down", text),
           [](FaultSite& site) {
             const Wide half = power_of_two(places_of(site)) >> 1;
             return (site.operand(0) + (site.operand(0) < 0 ? -half : half)) >> places_of(site);
           });
  // A narrow intermediate, or sticky logic that looks at too few bits.
  const int most =
      std::min(static_cast<int>(list.formula[list.formula[id].operands[1]].span.range.max) - 1, most_guard_bits);
  for (const Rounding first : {Rounding::floor, Rounding::half_up, Rounding::trunc}) {
    for (int guard = 1; guard <= most; ++guard) {
      list.add(id, first == Rounding::half_up ? FaultKind::recipe : FaultKind::rounding,
               fmt::format("in {}, the value is first rounded to {} ({})", text, counted(guard, "fraction bit"),
                           rounding_names.at(static_cast<int>(first))),
               [=](FaultSite& site) {
                 const int dropped = std::max(places_of(site) - guard, 0);
                 return site.result_of(*site.node, 0, round_shift(site.operand(0), dropped, first) << dropped);
               });
    }
  }
}

void add_shifter_faults(FaultList& list, NodeId id) {
  const std::string text = list.text(id);
  for (const int error : {1, -1, 2, -2}) {
    list.add(
        id, FaultKind::shift,
        fmt::format("in {}, the shift is {} too {}", text, std::abs(error), error > 0 ? "large" : "small"),
        [=](FaultSite& site) { return round_shift(site.operand(0), places_of(site) + error, site.node->rounding); });
  }
  const Range& values = list.formula[list.formula[id].operands[0]].span.range;
  const int needed = values.signed_bits();
  const int widest = std::clamp(needed + 2, widest_shifter, widest_fault);
  for (int bits = widest; bits >= 2; --bits) {
    // What is left of a register of that width after the shift.
    const auto kept_as = [bits](bool is_signed) {
      return [=](FaultSite& site) {
        const int places = places_of(site);
        return places > 0 && places < bits ? Format{bits - places, is_signed}.wrap(site.right()) : site.right();
      };
    };
    if (values.min < 0 && bits >= needed - 1) {
      // The widest is tried first, and also fits where the results do not show the width.
      const std::string where = bits == widest ? "" : fmt::format(": zeros come in at bit {}", bits - 1);
      list.add(id, FaultKind::signedness, fmt::format("in {}, the shift is logical, not arithmetic{}", text, where),
               kept_as(false));
    }
    if (bits > needed + 2 || list.formula[id].rounding == Rounding::floor) continue;
    if (bits >= needed)
      list.add(id, FaultKind::overflow, fmt::format("in {}, adding the half overflows {} bits", text, bits),
               kept_as(true));
    list.add(id, FaultKind::overflow,
             fmt::format("in {}, the value wraps at {} bits just before its last halving", text, bits),
             [type = Format{bits}](FaultSite& site) {
               if (places_of(site) == 0) return site.right();
               const Wide halves = site.operand(0) >> (places_of(site) - 1);
               const Wide lost = (halves - type.wrap(halves)) << (places_of(site) - 1);
               return site.result_of(*site.node, 0, site.operand(0) - lost);
             });
  }
}

// Of round(factor * (start + sum(term))), where the factor and the start may be missing.
void add_rounded_terms(FaultList& list, NodeId id) {
  const Formula& formula = list.formula;
  const std::vector<NodeId> path = list.main_path(formula[id].operands[0]);
  std::optional<NodeId> factor;
  auto step = path.begin();
  if (is_a(formula[*step], OpKind::multiply) && !formula[*step].axes.k) {
    factor = formula[*step].operands[1 - list.main_operand(*step)];
    ++step;
  }
  if (is_a(formula[*step], OpKind::add)) ++step;
  if (!is_a(formula[*step], OpKind::sum)) return;
  list.add(id, FaultKind::rounded_terms,
           fmt::format("each term of {} is scaled and rounded on its own", list.text(*step)),
           [factor, terms = formula[*step].operands[0]](FaultSite& site) {
             Wide rest = site.operand(0), rounded = 0;
             for (const Wide& term : site.values_of(terms)) {
               const Wide scaled = factor ? term * site.value_of(*factor) : term;
               rest -= scaled;
               rounded += site.result_of(*site.node, 0, scaled);
             }
             return rounded + site.result_of(*site.node, 0, rest);
           });
}

}  // namespace

void add_quotient_faults(FaultList& list, NodeId id) {
  add_other_rules(list, id);
  add_rounded_terms(list, id);
  if (!is_a(list.formula[id], OpKind::round)) return;
  add_hardware_rules(list, id);
  add_shifter_faults(list, id);
}

}  // namespace bitexact
