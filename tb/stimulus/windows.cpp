#include "tb/stimulus/windows.hpp"

#include <cmath>

namespace bitexact {
namespace {

constexpr int window_attempts = 12, attempts_at_full_size = 3, trials = 6;
constexpr std::size_t sampled_terms = 8;

class WindowFinder {
 public:
  WindowFinder(const Corners& corners, Random& random)
      : corners_(corners), contract_(corners.formula.contract), random_(random), lane_(corners.formula, random) {
    for (const Domain& domain : contract_.domains) windows_.push_back(domain.range);
  }

  Windows find(const Corner& typical) {
    std::optional<Attempt> best;
    for (int attempt = 0; attempt < window_attempts && (!best || best->hiding_nodes > 0); ++attempt) {
      lane_.start_anywhere();
      draw_operands(std::max(attempt + 1 - attempts_at_full_size, 0));
      if (const auto bounds = contract_.ordered_pair(); bounds && !random_.one_in(8)) {
        lane_.fix(bounds->first, 0, contract_.domains[bounds->first].range.min);
        lane_.fix(bounds->second, 0, contract_.domains[bounds->second].range.max);
      }
      settle_sums();
      lane_.follow(corners_.route_to(typical, random_));
      lane_.complete();
      if (const int count = hiding_nodes(); !best || count < best->hiding_nodes)
        best = {.hiding_nodes = count, .solution = lane_.solution(), .windows = windows_};
    }
    lane_.restore(best->solution);
    windows_ = best->windows;
    std::vector<InputId> inputs = contract_.inputs();
    shuffle(inputs, random_);
    for (const InputId input : inputs) {
      const Domain& domain = contract_.domains[input];
      if (!lane_.has_slots(input) && input != terms_input && varies(domain) && domain.choices.empty())
        open(input, best->hiding_nodes);
    }
    return windows_;
  }

  // How many of a few random lanes from the windows that were found have a node that hides another.
  int hidden_trials() {
    int hidden = 0;
    for (int trial = 0; trial < trials; ++trial) {
      for (const InputId input : contract_.inputs()) {
        const Domain& domain = contract_.domains[input];
        if (input == terms_input || !varies(domain) || domain.sorted || !domain.choices.empty()) continue;
        std::size_t slots = lane_.solution().values[input].size();
        if (lane_.solution().counts.back() > 1) slots = std::min(slots, sampled_terms);
        for (std::size_t slot = 0; slot < slots; ++slot)
          lane_.fix(input, slot, random_.between(windows_[input].min, windows_[input].max));
      }
      hidden += hiding_nodes() > 0 ? 1 : 0;
    }
    return hidden;
  }

 private:
  struct Attempt {
    int hiding_nodes = 0;
    Solution solution;
    Windows windows;
  };

  // A few random terms stand for a long sum. Their total grows as the root of its length, so each is repeated only
  // about that often, and the other terms are at the middle of the windows, which gives the sum its drift.
  void draw_operands(int narrowing) {
    const auto terms = static_cast<std::size_t>(
        random_.between(contract_.terms().nearest(contract_.terms().max * 3 / 4), contract_.terms().max));
    const bool is_sampled = terms > 2 * sampled_terms && !corners_.formula.terms_differ();
    std::vector<std::size_t> counts(terms, 1);
    if (is_sampled) {
      counts.assign(sampled_terms, std::min(static_cast<std::size_t>(2 * std::sqrt(terms / sampled_terms)),
                                            (terms - 1) / sampled_terms));
      counts.push_back(terms - sampled_terms * counts.front());
    }
    lane_.lay_out(counts);
    for (const InputId input : contract_.inputs()) {
      const Domain& domain = contract_.domains[input];
      if (!lane_.has_slots(input) || !domain.fixed.empty() || domain.sorted) continue;
      Range& window = windows_[input];
      if (narrowing > 0) {
        const std::optional<NodeId> zero = zero_point_of(corners_, input);
        const Wide centre = zero ? lane_.steer(*zero, 0, {.range = domain.range}) : Wide{0};
        const Wide reach = power_of_two((bit_length(domain.range.count()) - 2) *
                                        (window_attempts - attempts_at_full_size - narrowing) /
                                        (window_attempts - attempts_at_full_size));
        window = confined({centre - reach, centre + reach}, domain.range);
      }
      for (std::size_t slot = 0; slot < counts.size(); ++slot)
        lane_.fix(input, slot,
                  is_sampled && slot == sampled_terms ? (window.min + window.max) / 2
                                                      : random_.between(window.min, window.max));
    }
  }

  // The solver would make a zero point or a bias cancel this one sum, which would suit no other.
  void settle_sums() {
    const Formula& formula = corners_.formula;
    for (const NodeId id : corners_.nodes()) {
      const Node& node = formula[id];
      if (node.op->signature.reduces) lane_.settle(id, 0);
      if (!is_a(node, OpKind::add) || node.axes.k) continue;
      for (const std::size_t side : {0, 1}) {
        const NodeId sum = node.operands[side], bias = node.operands[1 - side];
        if (!is_a(formula[sum], OpKind::sum) || !is_a(formula[bias], OpKind::input)) continue;
        const Wide total = lane_.span(sum).value();
        const Wide reach = magnitude(total) << (random_.one_in(4) ? random_.between(0, 16) : 0);
        lane_.steer(bias, 0, {.range = total < 0 ? Range{-reach, 0} : Range{0, reach}});
      }
    }
  }

  int hiding_nodes() {
    return static_cast<int>(std::ranges::count_if(corners_.nodes(), [&](NodeId id) { return lane_.hides(id); }));
  }

  // Takes the widest of a few windows around the input's value at whose ends no further node hides another.
  void open(InputId input, int most_hiding) {
    const Range& all = contract_.domains[input].range;
    const Wide value = *lane_.solution().values[input][0];
    const Wide size = power_of_two(bit_length(value));
    const auto around = [&](const Wide& centre, const Wide& reach) {
      return confined({centre - reach, centre + reach}, all);
    };
    const auto is_harmless = [&](const Wide& other) {
      lane_.fix(input, 0, other);
      return hiding_nodes() <= most_hiding;
    };
    windows_[input] = only(value);
    // A bound that suits this one value would limit most others.
    if (const auto bounds = contract_.ordered_pair(); bounds && (input == bounds->first || input == bounds->second)) {
      windows_[input] = around(value, random_.one_in(2) ? Wide{0} : all.count() / 8);
      return;
    }
    for (const Range& window : {all, around(0, size), around(0, magnitude(value)), around(value, size / 4),
                                around(value, size / 32), around(value, 1)}) {
      if (!is_harmless(window.min) || !is_harmless(window.max)) continue;
      windows_[input] = window;
      break;
    }
    // Zero points multiply each other, so the next is tried beside the farthest value of this one.
    const auto adds_it_up = [&](NodeId id) {
      return corners_.formula[id].op->signature.reduces && corners_.formula[id].depends_on(input);
    };
    const Range& window = windows_[input];
    const Wide& farthest = -window.min > window.max ? window.min : window.max;
    lane_.fix(input, 0, std::ranges::any_of(corners_.nodes(), adds_it_up) ? farthest : value);
  }

  const Corners& corners_;
  const Contract& contract_;
  Random& random_;
  Lane lane_;
  Windows windows_;
};

}  // namespace

std::vector<Windows> unlimited_windows(const Corners& corners, std::size_t count, Random& random) {
  std::vector<const Corner*> typical;
  for (const Corner& corner : corners.all) {
    if (corner.is_typical) typical.push_back(&corner);
  }
  std::vector<Windows> kept;
  while (!typical.empty() && kept.size() < count) {
    WindowFinder one(corners, random), other(corners, random);
    Windows first = one.find(*random.pick(typical));
    const int hidden = one.hidden_trials();
    if (hidden > 0) {
      Windows second = other.find(*random.pick(typical));
      if (other.hidden_trials() < hidden) first = std::move(second);
    }
    kept.push_back(std::move(first));
  }
  return kept;
}

std::optional<NodeId> zero_point_of(const Corners& corners, InputId input) {
  for (const NodeId id : corners.nodes()) {
    const Node& node = corners.formula[id];
    if (!is_a(node, OpKind::subtract)) continue;
    const Node &first = corners.formula[node.operands[0]], &second = corners.formula[node.operands[1]];
    if (first.support != 0 && first.operands.empty() && first.input == input && second.operands.empty() &&
        !second.axes.k)
      return node.operands[1];
  }
  return std::nullopt;
}

}  // namespace bitexact
