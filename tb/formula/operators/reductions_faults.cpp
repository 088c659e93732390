// Plausible faults of what takes the axis k away: terms that are lost or counted twice, and narrow partial sums.
#include <numeric>
#include <set>

#include "golden/case.hpp"
#include "tb/formula/faults.hpp"
#include "tb/formula/operators/faults.hpp"

namespace bitexact {
namespace {

constexpr int most_terms_named = 64;  // Past it, only those near a power of two, and the last.

struct TermSet {
  std::string name;
  std::function<bool(int k, int terms)> has;
};

std::vector<TermSet> term_sets(const Contract& contract) {
  const int per_beat = contract.terms_per_beat, most = contract.max_terms();
  std::vector<TermSet> sets{{"the last term", [](int k, int terms) { return k == terms - 1; }},
                            {"the first term", [](int k, int) { return k == 0; }},
                            {"the last term of two or more", [](int k, int terms) { return k > 0 && k == terms - 1; }},
                            {"the first term of two or more", [](int k, int terms) { return k == 0 && terms > 1; }}};
  if (per_beat > 1 && per_beat < most) {
    sets.push_back({"the last beat", [=](int k, int terms) { return k / per_beat == (terms - 1) / per_beat; }});
    sets.push_back({"the first beat", [=](int k, int) { return k < per_beat; }});
    for (int at = 0; at < std::min(per_beat, most_terms_named); ++at)
      sets.push_back(
          {fmt::format("the term in lane {} of each beat", at), [=](int k, int) { return k % per_beat == at; }});
  }
  if (per_beat > 1)
    sets.push_back({"a short last beat", [=](int k, int terms) { return k >= terms / per_beat * per_beat; }});
  for (int at = 1; at < most; ++at) {
    const auto count = static_cast<unsigned>(at);
    const bool is_near_power = std::has_single_bit(count) || std::has_single_bit(count + 1);
    if (at > most_terms_named && at + 1 < most && !is_near_power) continue;
    sets.push_back({fmt::format("the term at k = {}", at), [=](int k, int) { return k == at; }});
    sets.push_back({fmt::format("every term after the first {}", at), [=](int k, int) { return k >= at; }});
    if (!is_near_power) continue;
    sets.push_back({fmt::format("every term before the last restart of a count to {}", at),
                    [=](int k, int terms) { return k < (terms - 1) / at * at; }});
  }
  return sets;
}

void add_weighted_terms(FaultList& list, NodeId id) {
  for (const TermSet& set : term_sets(list.contract)) {
    for (const int times : {0, 2}) {
      list.add_to_operand(
          id, 0, FaultKind::dropped_term,
          fmt::format("in {}, {} {}", list.text(id), set.name, times == 0 ? "is left out" : "is added twice"),
          [has = set.has, times](FaultSite& site) {
            return has(static_cast<int>(site.k), site.terms) ? site.right() * times : site.right();
          });
    }
  }
}

Wide total_of_terms(std::span<const Wide> terms) { return std::accumulate(terms.begin(), terms.end(), Wide{0}); }

// An adder tree adds `size` terms, and change() is made to that sum. It takes the place of the first of them.
template <class Change>
FaultyValue changed_groups(std::size_t size, Change change) {
  return [=](FaultSite& site) -> Wide {
    if (site.k % size != 0) return 0;
    return change(total_of_terms(site.unchanged.subspan(site.k, std::min(size, site.unchanged.size() - site.k))));
  };
}

void add_group_faults(FaultList& list, NodeId id) {
  const Contract& contract = list.contract;
  const int term_bits = list.formula[list.formula[id].operands[0]].span.range.signed_bits();
  if (term_bits > widest_fault) return;
  for (const int size : std::set{2, 4, 8, contract.terms_per_beat}) {
    if (size == 1 || size >= contract.max_terms()) continue;
    const std::string group = fmt::format("in {}, each group of {} terms", list.text(id), size);
    for (int bits = term_bits + bit_length(std::int64_t{size - 1}) - 1; bits >= std::max(term_bits - 1, 2); --bits) {
      const Format type{bits};
      list.add_to_operand(id, 0, FaultKind::product_width, fmt::format("{} wraps at {} bits", group, bits),
                          changed_groups(size, [type](const Wide& sum) { return type.wrap(sum); }));
      list.add_to_operand(
          id, 0, FaultKind::product_width, fmt::format("{} saturates at {} bits", group, bits),
          changed_groups(size, [limits = type.range()](const Wide& sum) { return limits.nearest(sum); }));
    }
    for (int places = 1; places < term_bits && size == contract.terms_per_beat; ++places) {
      for (const Rounding rule : usual_roundings) {
        list.add_to_operand(
            id, 0, FaultKind::rounded_terms,
            fmt::format("{} loses its low {} ({})", group, counted(places, "bit"),
                        rounding_names.at(static_cast<int>(rule))),
            changed_groups(size, [=](const Wide& sum) { return round_shift(sum, places, rule) << places; }));
      }
    }
  }
}

// What is added to the sum, and so may be in the accumulator from the start.
std::optional<NodeId> start_of_sum(const FaultList& list, NodeId id) {
  for (const NodeId user : list.users(id)) {
    const Node& node = list.formula[user];
    if (!is_a(node, OpKind::add)) continue;
    const NodeId other = node.operands[node.operands[0] == id ? 1 : 0];
    if (list.formula[other].operands.empty() && !list.formula[other].axes.k) return other;
  }
  return std::nullopt;
}

void add_partial_sum_faults(FaultList& list, NodeId id, std::optional<NodeId> start) {
  const Formula& formula = list.formula;
  const Range sums = formula[id].span.range + (start ? formula[*start].span.range : only(0));
  const std::string subject =
      fmt::format("in {}, the partial sum{}", list.text(id), start ? fmt::format(", with {},", list.name(*start)) : "");
  const NodeId terms = formula[id].operands[0];
  const int per_beat = list.contract.terms_per_beat;
  const auto first_of = [start](FaultSite& site) { return start ? site.value_of(*start) : Wide{0}; };
  for (int bits = std::min(sums.signed_bits(), widest_fault); bits >= 2; --bits) {
    const Format type{bits};
    for (const int step : std::set{1, per_beat}) {
      list.add(id, FaultKind::acc_width, fmt::format("{} wraps at {} bits where it is passed on", subject, bits),
               [=](FaultSite& site) {
                 const int passed = (site.terms - 1) / step * step;
                 const Wide part = first_of(site) + total_of_terms(site.values_of(terms).first(passed));
                 return passed == 0 ? site.right() : site.right() - part + type.wrap(part);
               });
    }
    list.add(id, FaultKind::acc_width, fmt::format("{} saturates at {} bits after each beat", subject, bits),
             [=, limits = type.range()](FaultSite& site) {
               const std::span<const Wide> values = site.values_of(terms);
               const Wide sum = accumulate(first_of(site), site.terms, per_beat, AccOverflow::saturate, limits.min,
                                           limits.max, [&](int k) -> const Wide& { return values[k]; });
               return sum - first_of(site);
             });
  }
}

}  // namespace

void add_sum_faults(FaultList& list, NodeId id) {
  add_weighted_terms(list, id);
  add_group_faults(list, id);
  if (const auto start = start_of_sum(list, id)) add_partial_sum_faults(list, id, start);
  add_partial_sum_faults(list, id, std::nullopt);
}

void add_accumulation_faults(FaultList& list, NodeId id) {
  add_weighted_terms(list, id);
  add_group_faults(list, id);
  Node variant = list.formula[id];
  variant.number = 1;
  list.add_variant(id, FaultKind::overflow, fmt::format("{} saturates after each term", list.name(id)), variant);
  variant.number = list.contract.max_terms();
  list.add_variant(id, FaultKind::overflow, fmt::format("{} saturates only at the end", list.name(id)), variant);
}

void add_extreme_term_faults(FaultList& list, NodeId id) {
  const Node& node = list.formula[id];
  const bool is_max = is_a(node, OpKind::max_of_terms);
  const Range& values = list.formula[node.operands[0]].span.range;
  for (const TermSet& set : term_sets(list.contract)) {
    list.add_to_operand(id, 0, FaultKind::dropped_term, fmt::format("in {}, {} is left out", list.text(id), set.name),
                        [has = set.has, loser = is_max ? values.min : values.max](FaultSite& site) {
                          return has(static_cast<int>(site.k), site.terms) ? loser : site.right();
                        });
  }
  list.add(id, FaultKind::unknown, fmt::format("{} starts from 0, not from its first term", list.text(id)),
           [=](FaultSite& site) { return is_max ? std::max<Wide>(site.right(), 0) : std::min<Wide>(site.right(), 0); });
  list.add(id, FaultKind::signedness, fmt::format("{} compares its terms as unsigned", list.text(id)),
           [=, terms = node.operands[0]](FaultSite& site) {
             const auto as_unsigned = [](const Wide& term) { return std::pair(term < 0, term); };
             const auto [least, greatest] = std::ranges::minmax(site.values_of(terms), {}, as_unsigned);
             return is_max ? greatest : least;
           });
}

}  // namespace bitexact
