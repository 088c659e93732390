#include "tb/formula/lane.hpp"

#include <numeric>

namespace bitexact {
namespace {

constexpr std::size_t single_terms = 4, most_without_runs = 9, usual_terms = 24;

// Whether it needs one value of each operand, and no step on the way overflows an Int128.
bool is_plain(const Formula& formula, const Node& node) {
  constexpr int most_bits = 126;
  const auto fits = [](const Node& one) { return one.span.range.signed_bits() <= most_bits; };
  return !node.op->signature.reduces && !is_a(node, OpKind::select) && fits(node) &&
         node.op->working_bits(formula, node) <= most_bits &&
         std::ranges::all_of(node.operands, [&](NodeId operand) { return fits(formula[operand]); });
}

}  // namespace

Lane::Lane(const Formula& given, Random& source)
    : formula(given),
      random(source),
      inputs_(given.contract.inputs()),
      is_plain_(given.nodes.size()),
      spans_(given.nodes.size()),
      changed_at_(64),
      slot_changed_at_(given.contract.domains.size()) {
  solution_.values.resize(given.contract.domains.size());
  for (const Node& node : given.nodes) nodes_.push_back(&node);
  for (const InputId input : inputs_) {
    if (given.contract.is_operand(input) || given.recalls(input)) with_slots_ |= std::uint64_t{1} << input;
  }
}

void Lane::start(int row, int col, const Case* configured) {
  const Contract& contract = formula.contract;
  solution_.row = row;
  solution_.col = col;
  solution_.counts.clear();
  missed = false;
  hidden = false;
  cleared_at_ = ++clock_;
  const auto is_given = [&](InputId input) { return configured != nullptr && contract.domains[input].held; };
  slot_for_each_term_ = formula.terms_differ();
  for (const InputId input : inputs_) {
    solution_.values[input].assign(1, std::nullopt);
    slot_changed_at_[input].assign(1, 0);
    slot_for_each_term_ |= is_given(input) && contract.is_operand(input);
  }
  if (is_given(terms_input)) {
    lay_out(configured->terms());
  } else if (contract.terms().constant()) {
    lay_out(contract.max_terms());
  }
  for (const InputId input : inputs_) {
    if (!is_given(input) || input == terms_input) continue;
    for (std::size_t k = 0; k < solution_.values[input].size(); ++k)
      fix(input, k, configured->get(contract, input, contract.position(contract.axes(input), row, col, k)));
  }
}

void Lane::start_anywhere() {
  const int row = random.between(0, formula.contract.rows - 1);
  const int col = random.between(0, formula.contract.cols - 1);
  start(row, col);
}

void Lane::restore(const Solution& solution) {
  solution_ = solution;
  cleared_at_ = ++clock_;
  for (const InputId input : inputs_) slot_changed_at_[input].assign(solution_.values[input].size(), 0);
}

void Lane::lay_out(std::size_t terms) {
  std::vector<std::size_t> counts;
  while (!slot_for_each_term_ && terms > (counts.empty() ? most_without_runs : single_terms + 1)) {
    counts.push_back((terms - single_terms + 1) / 2);
    terms -= counts.back();
  }
  counts.resize(counts.size() + terms, 1);
  lay_out(std::move(counts));
}

void Lane::lay_out(std::vector<std::size_t> counts) {
  solution_.counts = std::move(counts);
  solution_.values[terms_input][0] = std::accumulate(solution_.counts.begin(), solution_.counts.end(), std::size_t{0});
  cleared_at_ = ++clock_;
  for (const InputId input : inputs_) {
    if (!has_slots(input)) continue;
    solution_.values[input].resize(solution_.counts.size());
    slot_changed_at_[input].resize(solution_.counts.size());
  }
}

void Lane::need_layout() {
  if (is_laid_out()) return;
  const Range& terms = formula.contract.terms();
  const Wide length = random.one_in(16) ? terms.max : random.between(terms.min, terms.nearest(terms.min + usual_terms));
  lay_out(static_cast<std::size_t>(length));
}

std::size_t Lane::single_term() {
  return formula.terms_differ() ? random.below(solution_.counts.size()) : solution_.counts.size() - 1;
}

std::vector<std::size_t> Lane::shuffled_slots() {
  std::vector<std::size_t> slots(solution_.counts.size());
  std::iota(slots.begin(), slots.end(), 0);
  shuffle(slots, random);
  return slots;
}

void Lane::fix(InputId input, std::size_t slot, const Wide& value) {
  if (input == terms_input) return lay_out(static_cast<std::size_t>(value));
  solution_.values[input][slot] = value;
  changed_at_[input] = slot_changed_at_[input][slot] = ++clock_;
  if (formula.contract.domains[input].sorted || formula.recalls(input))
    std::ranges::fill(slot_changed_at_[input], clock_);
  const auto pair = formula.contract.ordered_pair();
  if (pair && (input == pair->first || input == pair->second))
    changed_at_[pair->first] = changed_at_[pair->second] = clock_;
}

Span Lane::input_span(InputId input, std::size_t slot) const {
  const Contract& contract = formula.contract;
  const Domain& domain = contract.domains[input];
  const std::vector<std::optional<Wide>>& values = solution_.values[input];
  if (values[slot]) return Span::of(*values[slot]);
  if (!domain.fixed.empty() && (is_laid_out() || !contract.is_operand(input)))
    return Span::of(domain.fixed[contract.position(contract.axes(input), solution_.row, solution_.col, slot)]);
  Range range = domain.range;
  const auto keep_order = [&](const std::optional<Wide>& other, bool is_before) {
    if (other) (is_before ? range.min : range.max) = range.nearest(*other);
    return other.has_value();
  };
  if (domain.sorted) {
    std::size_t before = slot, after = slot + 1;
    while (before > 0 && !keep_order(values[before - 1], true)) --before;
    while (after < values.size() && !keep_order(values[after], false)) ++after;
  }
  if (const auto pair = contract.ordered_pair()) {
    const Range &low = contract.domains[pair->first].range, &high = contract.domains[pair->second].range;
    if (input == pair->first) keep_order(solution_.values[pair->second][0].value_or(high.max), false);
    if (input == pair->second) keep_order(solution_.values[pair->first][0].value_or(low.min), true);
  }
  return Span::over(std::move(range));
}

bool Lane::is_fresh(const Node& node, std::size_t slot, std::uint64_t time) const {
  if (time < cleared_at_) return false;
  const bool own_slot_only = node.axes.k && !node.mixes_terms;
  for (std::uint64_t left = node.support; left != 0; left &= left - 1) {
    const auto input = static_cast<InputId>(std::countr_zero(left));
    if (changed_at_[input] <= time) continue;
    if (!own_slot_only || !has_slots(input) || slot_changed_at_[input][slot] > time) return false;
  }
  return true;
}

const Span& Lane::span(NodeId id, std::size_t slot) {
  const Node& node = *nodes_[id];
  if (node.span.constant()) return node.span;
  if (!node.axes.k) slot = 0;
  std::vector<Cached>& slots = spans_[id];
  const std::size_t needed = node.axes.k ? std::max<std::size_t>(solution_.counts.size(), 1) : 1;
  if (slots.size() < needed) slots.resize(needed);
  Cached& cached = slots[slot];
  if (!is_fresh(node, slot, cached.time)) {
    Site site(*this, id, slot);
    if (!work_out_value(id, slot, cached.span)) cached.span = node.op->span(node, site);
    cached.time = clock_;
  }
  return cached.span;
}

// Most spans are single values. Those are worked out in place, in a host integer if one is wide enough, since the
// solver's time goes on making and dropping Wide numbers.
bool Lane::work_out_value(NodeId id, std::size_t slot, Span& span) {
  const Node& node = *nodes_[id];
  if (node.operands.empty()) {
    const std::optional<Wide>& value = solution_.values[node.input][slot];
    if (!value) return false;
    span.range.min = *value;
  } else {
    if (!is_plain_[id]) is_plain_[id] = is_plain(formula, node);
    if (!*is_plain_[id]) return false;
    std::array<Int128, 3> operands{};
    Int128 result = 0;
    Values<Int128> values{.results = &result, .count = 1};
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const Span& operand = this->span(node.operands[i], slot);
      if (!operand.constant()) return false;
      operands.at(i) = static_cast<Int128>(operand.value());
      values.operands.at(i) = &operands.at(i);
    }
    node.op->evaluate(node, values);
    span.range.min = result;
  }
  span.range.max = span.range.min;
  if (!span.constant()) span.step = Wide{};
  return true;
}

bool Lane::holds(NodeId id) {
  for (std::size_t slot = 0; slot < (formula[id].axes.k ? solution_.counts.size() : 1); ++slot) {
    if (!span(id, slot).range.contains(0)) return true;
  }
  return false;
}

bool Lane::hides(NodeId id) {
  Site site(*this, id, 0);
  return site.node.op->hides(site);
}

void Lane::follow(const Route& route) {
  route_ = &route;
  const std::size_t slot = route.term.value_or(0);
  steer(route.nodes.front(), slot, {.range = span(route.nodes.front(), slot).range}, 0);
  route_ = nullptr;
}

Wide Lane::steer(NodeId id, std::size_t slot, const Want& want) { return steer(id, slot, want, off_route); }

// `depth` is the node's place on the route. One that is off the route, and as wanted whatever happens, is only settled.
Wide Lane::steer(NodeId id, std::size_t slot, const Want& want, std::size_t depth) {
  const Node& node = *nodes_[id];
  if (!node.axes.k) slot = 0;
  const bool on_route = depth != off_route;
  const Span& before = span(id, slot);
  if (on_route || (!before.constant() && (want.has_residue() || !want.range.contains(before.range)))) {
    std::optional<Want> narrower;
    if (!before.range.contains(want.range) || want.range.empty()) {
      narrower = want;
      narrower->range = confined(want.range, before.range);
    }
    const Want& possible = narrower ? *narrower : want;
    Site site(*this, id, slot, depth);
    if (on_route && depth == route_->target) {
      (*route_->at_target)(site, possible);
    } else if (on_route && depth + 1 == route_->nodes.size() && route_->at_end != nullptr) {
      (*route_->at_end)(site, possible);
    } else {
      node.op->steer(site, possible);
    }
  }
  settle(id, slot);
  const Wide& value = span(id, slot).value();
  if (on_route && depth <= route_->target && !want.contains(value)) hidden = true;
  return value;
}

void Lane::settle(NodeId id, std::size_t slot) {
  const Node& node = *nodes_[id];
  if (node.axes.k || node.op->signature.reduces) need_layout();
  if (!node.axes.k) slot = 0;
  if (span(id, slot).constant()) return;
  if (node.operands.empty()) return choose(node.input, slot, {.range = span(id, slot).range});
  if (node.op->signature.reduces) {
    // In a random order, or sorted values would crowd at one end.
    for (const std::size_t term : shuffled_slots()) settle(node.operands[0], term);
  }
  for (const NodeId operand : node.operands) {
    settle(operand, slot);
    if (span(id, slot).constant()) return;
  }
}

void Lane::choose(InputId input, std::size_t slot, const Want& want) {
  if (has_slots(input)) need_layout();
  const Span possible = input_span(input, slot);
  if (possible.constant() && input != terms_input) return fix(input, slot, possible.value());
  if (input == terms_input && is_laid_out()) return;
  if (input == terms_input && !want.has_residue() && want.range.contains(possible.range)) return need_layout();
  const std::vector<int>& all = formula.contract.domains[input].choices;
  if (all.empty()) return fix(input, slot, pick(want, possible, random));
  std::vector<int> wanted;
  std::ranges::copy_if(all, std::back_inserter(wanted), [&](int choice) { return want.contains(choice); });
  fix(input, slot, random.pick(wanted.empty() ? all : wanted));
}

void Lane::complete() {
  need_layout();
  for (const InputId input : inputs_) {
    for (std::size_t slot = 0; slot < solution_.values[input].size(); ++slot) {
      if (!solution_.values[input][slot]) choose(input, slot, {.range = formula.contract.domains[input].range});
    }
  }
}

std::vector<TermRun> Site::runs() {
  if (!lane.is_laid_out()) return {{.span = term(0), .count = lane.formula.contract.terms()}};
  std::vector<TermRun> all;
  all.reserve(counts().size());
  for (std::size_t slot = 0; slot < counts().size(); ++slot)
    all.push_back({.span = term(slot), .count = only(counts()[slot])});
  return all;
}

bool Site::leads(std::size_t operand) const {
  if (depth_ == Lane::off_route || depth_ + 1 == lane.route_->nodes.size()) return false;
  const auto first = std::ranges::find(node.operands, lane.route_->nodes[depth_ + 1]);
  return first == node.operands.begin() + static_cast<std::ptrdiff_t>(operand);
}

std::size_t Site::first_of_two() {
  for (const std::size_t operand : {0, 1}) {
    if ((*this)[operand].constant() && !leads(operand)) return operand;
  }
  if (leads(0) || leads(1)) return leads(1) != random.one_in(4) ? 1 : 0;
  // The finer or wider operand can make up for more.
  const Span &a = (*this)[0], &b = (*this)[1];
  if (a.step != b.step) return a.step > b.step ? 0 : 1;
  return (a.range.count() > b.range.count()) != random.one_in(4) ? 1 : 0;
}

Wide Site::steer_at(std::size_t operand, std::size_t slot, const Want& want, bool on_route) {
  return lane.steer(node.operands[operand], slot, want, on_route ? depth_ + 1 : Lane::off_route);
}

void Site::reach(const Want& want) {
  Want possible = want;
  possible.range = confined(want.range, own().range);
  node.op->steer(*this, possible);
  lane.settle(id_, slot_);
  lane.missed |= !want.contains(own().value());
}

Wide Site::insist(std::size_t operand, const Want& want) {
  Wide value = steer(operand, want);
  lane.missed |= !want.contains(value);
  return value;
}

}  // namespace bitexact
