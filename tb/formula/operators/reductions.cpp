// What takes the axis k away: sums, the least and greatest term, and one term by its index.
#include <numeric>

#include "tb/formula/corners.hpp"
#include "tb/formula/operators/faults.hpp"
#include "tb/support/text.hpp"

namespace bitexact {
namespace {

constexpr int usual_spare_terms = 24;  // Beyond those that a sum needs.

Span total_of(const std::vector<TermRun>& runs) {
  Span total = Span::of(0);
  for (const TermRun& run : runs) {
    if (run.count.min == 1 && run.count.max == 1) {
      total += run.span;
      continue;
    }
    // The terms of a run vary apart from each other.
    const Wide step = run.count.constant() ? run.span.step : gcd(run.span.step, run.span.range.min);
    total += Span::over(run.count * run.span.range, step);
  }
  return total;
}

// Unless the length is set: mostly a few more terms than it takes to reach the total.
void choose_length(Site& site, const Range& total) {
  if (site.lane.is_laid_out()) return;
  const Range term = site.term(0).range;
  const Range& lengths = site.lane.formula.contract.terms();
  const Wide nearest = total.nearest(0), largest = magnitude(nearest < 0 ? term.min : term.max);
  const Wide fewest = lengths.nearest(largest == 0 ? Wide{1} : ceil_div(magnitude(nearest), largest));
  Wide most = lengths.max;
  if (!term.contains(0)) most = std::max(fewest, lengths.nearest(total.largest_magnitude() / least_magnitude(term)));
  // What a route goes on to may need any length.
  const bool is_long = site.random.one_in(site.leads(0) ? 8 : 16);
  const Wide length = is_long ? most : site.random.between(fewest, std::min(most, fewest + usual_spare_terms));
  site.lane.lay_out(static_cast<std::size_t>(length));
}

// From the coarsest to the finest, but that a route goes through the first, which is then a single term.
std::vector<std::size_t> slots_in_order(Site& site) {
  std::vector<std::size_t> order = site.lane.shuffled_slots();
  std::vector<Wide> grains;
  for (std::size_t slot = 0; slot < order.size(); ++slot) grains.push_back(site.term(slot).step * site.counts()[slot]);
  const auto may_lead = [&](std::size_t slot) {
    return site.counts()[slot] == 1 && slot == site.leading_term().value_or(slot);
  };
  const auto single = std::ranges::find_if(order, may_lead);
  const bool leads = site.leads(0) && single != order.end();
  if (leads) std::iter_swap(order.begin(), single);
  std::stable_sort(order.begin() + (leads ? 1 : 0), order.end(),
                   [&](std::size_t a, std::size_t b) { return grains[a] > grains[b]; });
  return order;
}

// The part of what the remaining terms can add that they are sure to hit exactly: large products are far apart.
Range dense_part(const Span& rest, bool is_one_term) {
  const Wide zero = rest.range.nearest(0);
  if (!is_one_term || rest.step != 1) return {zero + (rest.range.min - zero) / 2, zero + (rest.range.max - zero) / 2};
  const Wide reach = power_of_two(std::max(bit_length(rest.range.count()) / 2 - 2, 1));
  return intersection(rest.range, {zero - reach, zero + reach});
}

// Slots are steered from the coarsest to the finest. Each takes any value that leaves the others an easy way to the
// total or, if it has none, goes as far towards it as it can.
void steer_total(Site& site, Want want) {
  choose_length(site, want.range);
  const std::vector<std::size_t> order = slots_in_order(site);
  const bool is_quiet = site.leads(0) && site.random.one_in(2);  // The other terms add nothing, if they need not.
  std::vector<Span> rests(order.size(), Span::of(0));
  for (std::size_t i = 0; i < order.size(); ++i) {
    // The first term fixes what all of them share, such as a zero point.
    for (std::size_t later = order.size() - 1; later > i && i < 2; --later)
      rests[later - 1] = rests[later] + Span::of(site.counts()[order[later]]) * site.term(order[later]);
    const Wide count = site.counts()[order[i]];
    const bool on_route = i == 0 && site.leads(0);
    const Span all = rests[i] + Span::of(count) * site.term(order[i]);
    if (want.has_residue() && (!on_route || order.size() == 1) && i + 1 < order.size())
      want = Want::exactly(pick(want, all, site.random));
    Want part = want;
    if (i + 1 < order.size()) {
      const Range shares = want.range - (on_route ? rests[i].range : dense_part(rests[i], i + 2 == order.size()));
      const Wide least = ceil_div(shares.min, count);
      part = {.range = {least, std::max(least, floor_div(shares.max, count))}};
      if (want.range.constant() && rests[i].step > 1 && count == 1) {
        part.modulus = rests[i].step;
        part.residue = want.range.min - rests[i].range.min;
      }
    }
    if (is_quiet && i > 0 && !part.has_residue()) part.range = only(part.range.nearest(0));
    want = want.plus(-count * site.steer_term(order[i], part, on_route));
  }
}

// Each pattern gives every slot a direction: to one end of the term's range, to the other, or to 0.
void add_patterns(Corners& corners, NodeId id) {
  const auto add = [&](int weight, auto direction_of) {
    const auto steer = [direction_of](Site& site, const Want&) {
      if (!site.lane.is_laid_out() && site.random.one_in(3)) site.lane.lay_out(site.lane.formula.contract.max_terms());
      choose_length(site, only(0));
      const int sign = site.random.pick({-1, 1});
      const std::size_t slots = site.counts().size(), chosen = site.random.below(slots);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        const Range& term = site.term(slot).range;
        const int direction = sign * direction_of(site, slot, chosen);
        const Wide& end = direction < 0 ? term.min : term.max;
        site.steer_term(slot, Want::exactly(direction == 0 ? term.nearest(0) : end), false);
      }
    };
    corners.add({.node = id, .steer = steer, .weight = weight});
  };
  // A partial sum that goes as far as it can, and returns.
  add(8, [](Site& site, std::size_t slot, std::size_t) {
    const std::vector<std::size_t>& counts = site.counts();
    const std::size_t before =
        std::accumulate(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(slot), std::size_t{0});
    return 2 * before + 4 < std::accumulate(counts.begin(), counts.end(), std::size_t{2}) || slot == 0 ? 1 : -1;
  });
  // Two neighbours that are extreme together, one term alone, and any mixture.
  add(8, [](Site&, std::size_t slot, std::size_t chosen) { return slot / 2 == chosen / 2 ? 1 : 0; });
  add(4, [](Site&, std::size_t slot, std::size_t chosen) { return slot == chosen ? 1 : 0; });
  add(4, [](Site& site, std::size_t, std::size_t) { return site.random.between(-1, 1); });
}

std::string objection_to_terms(const Formula& formula, const Node& node) {
  return formula[node.operands[0]].axes.k ? "" : "its operand does not have the axis k";
}

class Sum : public InEveryHost<Sum> {
 public:
  Sum() : InEveryHost({.kind = OpKind::sum, .name = "sum", .arguments = "v", .reduces = true}) {}

  template <class T>
  void compute(const Node&, const Values<T>& values) const {
    T sum = 0;
    for (std::size_t k = 0; k < values.terms; ++k) sum += values.operands[0][k * values.stride];
    *values.results = std::move(sum);
  }

  void add_faults(FaultList& list, NodeId id) const override { add_sum_faults(list, id); }

  Span span(const Node&, OperandSpans& operands) const override { return total_of(operands.runs()); }
  std::string objection(const Formula& formula, const Node& node) const override {
    return objection_to_terms(formula, node);
  }
  void steer(Site& site, const Want& want) const override { steer_total(site, want); }

  void add_corners(Corners& corners, NodeId id) const override {
    corners.add_magnitudes(id, true);
    add_patterns(corners, id);
    // Every short length, and those around each power of two, where a counter wraps.
    constexpr int longest_short = 40;
    const Range lengths = corners.formula.contract.terms();
    const auto longest = static_cast<unsigned>(lengths.max);
    for (auto terms = static_cast<unsigned>(lengths.min); terms <= longest && !lengths.constant(); ++terms) {
      const bool is_end = terms == lengths.min || terms == longest;
      const bool near_power =
          std::has_single_bit(terms - 1) || std::has_single_bit(terms) || std::has_single_bit(terms + 1);
      if (terms > longest_short && !is_end && !near_power) continue;
      const auto steer = [terms](Site& site, const Want& want) {
        if (!site.lane.is_laid_out()) site.lane.lay_out(terms);
        site.reach(want);
      };
      const Expr length = corners[corners.formula.input(terms_input)];
      corners.add({.node = id,
                   .name = counted(terms, "term"),
                   .condition = is_end ? std::optional(length.is(terms)) : std::nullopt,
                   .steer = steer});
    }
  }
};

// accumulate(v, start, TYPE, n): a sum that is saturated after every n terms, and after the last.
class Accumulate : public InEveryHost<Accumulate> {
 public:
  Accumulate()
      : InEveryHost({.kind = OpKind::accumulate,
                     .name = "accumulate",
                     .arguments = "vvtn",
                     .reduces = true,
                     .reaches_ends = false,
                     .orders_terms = true}) {}

  template <class T>
  void compute(const Node& node, const Values<T>& values) const {
    const Range type = node.type.range();
    *values.results = accumulate<T>(*values.operands[1], static_cast<int>(values.terms), static_cast<int>(node.number),
                                    AccOverflow::saturate, static_cast<T>(type.min), static_cast<T>(type.max),
                                    [&](int k) { return values.operands[0][k * values.stride]; });
  }

  Span span(const Node& node, OperandSpans& operands) const override {
    const std::vector<TermRun> runs = operands.runs();
    const Range type = node.type.range();
    const Range& start = operands[1].range;
    const auto is_known = [](const TermRun& run) { return run.span.constant() && run.count.constant(); };
    if (!start.constant() || !std::ranges::all_of(runs, is_known)) {
      Range sums = hull(start, confined(start, type));
      for (const TermRun& run : runs) sums = sums + run.count * hull(run.span.range, only(0));
      return Span::over(confined(sums, type));
    }
    // Whole beats of one run all add the same, so after the first of them, limiting once is as good as after each.
    const Wide& beat = node.number;
    Wide sum = start.min, done;
    for (const TermRun& run : runs) {
      Wide left = run.count.min;
      for (bool is_first = true; left > 0; is_first = false) {
        const Wide to_end = beat - done % beat;
        const Wide taken = is_first || left < beat ? std::min(left, to_end) : left - left % beat;
        sum += taken * run.span.value();
        done += taken;
        left -= taken;
        if (done % beat == 0) sum = type.nearest(sum);
      }
    }
    return Span::of(type.nearest(sum));
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    if (formula[node.operands[1]].axes.k) return "its start has the axis k";
    return node.number >= 1 && node.number <= INT32_MAX ? objection_to_terms(formula, node)
                                                        : "it needs at least one term a beat";
  }

  int working_bits(const Formula& formula, const Node& node) const override {
    const Range beat = only(node.number) * formula[node.operands[0]].span.range;
    return std::max({node.type.bits + 1, beat.signed_bits(), formula[node.operands[1]].span.range.signed_bits()}) + 1;
  }

  void add_faults(FaultList& list, NodeId id) const override { add_accumulation_faults(list, id); }

  void steer(Site& site, const Want& want) const override {
    const Range easy = dense_part(total_of(site.runs()), false);
    const Wide start = site.steer(1, {.range = want.range - easy});
    steer_total(site, want.plus(-start));
  }

  void add_corners(Corners& corners, NodeId id) const override {
    corners.add_magnitudes(id, false);
    add_patterns(corners, id);
    const Range type = corners.formula[id].type.range();
    for (const Wide& total : {type.min - 1, type.max + 1}) {
      const auto steer = [this, total](Site& site, const Want&) { this->steer(site, Want::exactly(total)); };
      corners.add({.node = id, .steer = steer, .weight = 8});
    }
  }
};

class ExtremeTerm : public InEveryHost<ExtremeTerm> {
 public:
  ExtremeTerm(OpKind kind, std::string_view name)
      : InEveryHost({.kind = kind, .name = name, .arguments = "v", .reduces = true}),
        greatest_(kind == OpKind::max_of_terms) {}

  template <class T>
  void compute(const Node&, const Values<T>& values) const {
    T best = *values.operands[0];
    for (std::size_t k = 1; k < values.terms; ++k) best = better(best, values.operands[0][k * values.stride]);
    *values.results = std::move(best);
  }

  Span span(const Node&, OperandSpans& operands) const override {
    const std::vector<TermRun> runs = operands.runs();
    Range best = runs.front().span.range;
    for (const TermRun& run : runs) best = {better(best.min, run.span.range.min), better(best.max, run.span.range.max)};
    return Span::over(std::move(best));
  }

  void add_faults(FaultList& list, NodeId id) const override { add_extreme_term_faults(list, id); }

  std::string objection(const Formula& formula, const Node& node) const override {
    return objection_to_terms(formula, node);
  }
  void steer(Site& site, const Want& want) const override { steer_with_gap(site, want, std::nullopt); }

  void add_corners(Corners& corners, NodeId id) const override {
    corners.add_magnitudes(id, true);
    add_patterns(corners, id);
    for (int bit = -1; bit < bit_length(corners[id].range().count()); ++bit) {
      const Wide gap = bit < 0 ? Wide{0} : power_of_two(bit);
      corners.add({.node = id,
                   .steer = [this, gap](Site& site, const Want& want) { steer_with_gap(site, want, gap); },
                   .weight = 4});
    }
  }

 private:
  template <class T>
  [[nodiscard]] T better(const T& a, const T& b) const {
    return greatest_ ? std::max(a, b) : std::min(a, b);
  }

  // One term wins. The others are behind it by `gap`, or by anything.
  void steer_with_gap(Site& site, const Want& want, const std::optional<Wide>& gap) const {
    choose_length(site, only(0));
    std::vector<std::size_t> order = site.lane.shuffled_slots();
    if (site.leading_term()) std::iter_swap(order.begin(), std::ranges::find(order, *site.leading_term()));
    const Wide best = site.steer_term(order.front(), want, site.leads(0));
    for (const std::size_t slot : std::span(order).subspan(1)) {
      const Range behind = gap ? only(*gap) : Range{1, site.term(slot).range.count()};
      site.steer_term(slot, {.range = greatest_ ? only(best) - behind : only(best) + behind}, false);
    }
  }

  bool greatest_;
};

// t[i] along the k of an input. Each term has a slot of its own.
class Index : public InEveryHost<Index> {
 public:
  Index() : InEveryHost({.kind = OpKind::index, .reduces = true, .reaches_ends = false, .orders_terms = true}) {}

  template <class T>
  void compute(const Node&, const Values<T>& values) const {
    *values.results = values.operands[0][static_cast<std::size_t>(*values.operands[1]) * values.stride];
  }

  Span span(const Node&, OperandSpans& operands) const override {
    const std::vector<TermRun> runs = operands.runs();
    if (runs.size() == 1) return runs.front().span;
    const Range& indices = operands[1].range;
    Span all = runs[static_cast<std::size_t>(indices.min)].span;
    for (auto k = static_cast<std::size_t>(indices.min); k <= static_cast<std::size_t>(indices.max); ++k)
      all = hull(all, runs[k].span);
    return all;
  }

  std::string objection(const Formula& formula, const Node& node) const override {
    const std::string to_index = objection_to_index(formula[node.operands[1]].span.range, formula.contract.terms().min);
    return to_index.empty() ? objection_to_terms(formula, node) : to_index;
  }

  void steer(Site& site, const Want& want) const override {
    choose_length(site, only(0));
    site.steer_term(static_cast<std::size_t>(site.settle(1)), want, site.leads(0));
  }

  void add_corners(Corners& corners, NodeId id) const override {
    const Range indices = corners[id][1].range();
    for (Wide entry = indices.min; entry <= indices.max && !indices.constant(); entry += 1)
      corners.add({.node = id, .steer = steer_operand_into(1, only(entry))});
  }
};

}  // namespace

Operators reduction_operators() {
  static const Sum sum;
  static const Accumulate accumulate;
  static const ExtremeTerm least(OpKind::min_of_terms, "min"), greatest(OpKind::max_of_terms, "max");
  static const Index index;
  return {&sum, &accumulate, &least, &greatest, &index};
}

}  // namespace bitexact
