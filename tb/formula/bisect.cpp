// This is branch and bound. It settles what a SAT solver finds hardest, the size of a product or a polynomial.
//
// The variables are the inputs and the reductions that the condition depends on, and a box gives each a part of its
// span. Where the condition's span over a box is 0, the box holds no case. A small box is tried point by point in host
// integers, and any other is halved. A reduction is bounded by what its terms share, and the variables otherwise count
// as independent, so every true case lies in some box: if none is left, there is no case. A point that is found is
// handed to the lane, which checks it.
#include "tb/formula/bisect.hpp"

#include <cmath>

#include "tb/formula/box.hpp"

namespace bitexact {
namespace {

constexpr std::size_t points_for_a_step = 128;
constexpr int most_points = 4096, most_false_points = 48;

Wide points_in(const Box& box) {
  Wide points = 1;
  for (const Span& span : box) points = points * span.count();
  return points;
}

std::array<Span, 2> halves_of(const Span& span) {
  const Wide upper = span.range.min + (span.count() >> 1) * span.step;
  return {Span::over({span.range.min, upper - span.step}, span.step), Span::over({upper, span.range.max}, span.step)};
}

// The values of the nodes at every point of a small box.
template <class T>
class BoxPoints {
 public:
  BoxPoints(const Cut& cut, const Box& box, std::size_t count, BoxSpans& spans)
      : cut_(cut), box_(box), count_(count), spans_(spans), columns_(cut.sources.size()) {}

  const std::vector<T>& of(NodeId id) {
    std::vector<T>& column = columns_[id];
    if (!column.empty()) return column;
    const Node& node = cut_.formula[id];
    if (const Span& span = spans_.of(id); span.constant()) {
      column.assign(count_, static_cast<T>(span.value()));
      return column;
    }
    spans_.steps += static_cast<std::int64_t>(count_ / points_for_a_step) + 1;
    if (cut_.is_variable(id)) {
      count_through(cut_.variable_at(id), column);
      return column;
    }
    if (cut_.passes_on(node)) return of(node.operands[0]);
    if (is_a(node, OpKind::select) &&
        std::ranges::all_of(of(node.operands[0]), [](const T& test) { return test == 0; }))
      return of(node.operands[2]);
    column.resize(count_);
    Values<T> values{.results = column.data(), .count = count_};
    for (std::size_t i = 0; i < node.operands.size(); ++i) values.operands.at(i) = of(node.operands[i]).data();
    node.op->evaluate(node, values);
    return column;
  }

 private:
  // The first variable changes fastest.
  void count_through(std::size_t variable, std::vector<T>& column) const {
    std::size_t period = 1;
    for (const Span& faster : std::span(box_).first(variable)) period *= static_cast<std::size_t>(faster.count());
    const Span& span = box_[variable];
    const auto least = static_cast<T>(span.range.min), greatest = static_cast<T>(span.range.max);
    const auto step = static_cast<T>(span.step);
    T value = least;
    column.resize(count_);
    for (auto next = column.begin(); next != column.end(); value = value == greatest ? least : value + step)
      next = std::fill_n(next, period, value);
  }

  const Cut& cut_;
  const Box& box_;
  std::size_t count_;
  BoxSpans& spans_;
  std::vector<std::vector<T>> columns_;
};

class Bisection {
 public:
  Bisection(Lane& lane, int row, int col, NodeId condition, std::vector<NodeId> factors)
      : lane_(lane),
        row_(row),
        col_(col),
        condition_(condition),
        cut_(lane, condition, std::move(factors)),
        spans_(cut_) {}

  // Each dive goes on from a random open box, so that a barren part of the space does not take all the steps.
  Satisfied run(std::int64_t most_steps) {
    if (cut_.variables.size() > Cut::most_variables) return {};
    // A search that is sure to end within a few times the allowance is not cut short, to be begun again.
    if (host_bits() <= 128 && cut_.in_reductions == 0 && points_in(cut_.whole) <= most_steps * points_for_a_step)
      most_steps = INT64_MAX;
    open_ = {cut_.whole};
    while (!open_.empty()) {
      if (spans_.steps > most_steps || false_points_ > most_false_points) return {};
      std::swap(open_.back(), open_[lane_.random.below(open_.size())]);
      Box box = std::move(open_.back());
      open_.pop_back();
      if (dive(box)) return {.answer = formal::Answer::possible, .solution = lane_.solution()};
    }
    return {.answer = false_points_ == 0 ? formal::Answer::impossible : formal::Answer::unknown};
  }

 private:
  // With room for a value doubled, and the step past it.
  [[nodiscard]] int host_bits() const { return cut_.bits + 2; }
  [[nodiscard]] bool is_ruled_out() { return spans_.is_empty() || spans_.of(condition_).range == only(0); }

  // Halves the box until it is ruled out or small. The other halves stay open.
  bool dive(Box& box) {
    const int bits = host_bits();
    while (true) {
      for (std::size_t i = 0; i < box.size(); ++i) spans_.narrow(i, box[i]);
      ++spans_.steps;
      if (is_ruled_out()) return false;
      bool is_plain = true;  // No reduction's span depends on the point.
      for (std::size_t i = 0; i < box.size(); ++i) {
        box[i] = spans_.of(cut_.variables[i]);
        spans_.narrow(i, box[i]);
        is_plain &= box[i].constant() || (cut_.in_reductions >> i & 1) == 0;
      }
      if (const Wide points = points_in(box); is_plain && points <= (bits > 128 ? 1 : most_points)) {
        const auto count = static_cast<std::size_t>(points);
        if (bits <= 64) return try_points<std::int64_t>(box, count);
        return bits <= 128 ? try_points<Int128>(box, count) : try_points<Wide>(box, count);
      }
      halve(box);
    }
  }

  // The bounds of a convex sum close in as the number of terms and the other sum do, so those are halved before it.
  [[nodiscard]] bool waits_for_another(const Box& box, std::size_t variable) const {
    const auto other_sum = cut_.convex_in.find(cut_.variables[variable]);
    if (other_sum == cut_.convex_in.end()) return false;
    const auto is_open = [&](NodeId id) { return !box[cut_.variable_at(id)].constant(); };
    return is_open(other_sum->second) || (cut_.length && is_open(*cut_.length));
  }

  // By a variable of which one half is ruled out, or else by the one that leaves least in doubt.
  void halve(Box& box) {
    std::optional<std::pair<double, Wide>> least;
    std::size_t best = 0;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (box[i].constant() || waits_for_another(box, i)) continue;
      const std::array<Span, 2> halves = halves_of(box[i]);
      double doubt = 0;
      for (const std::size_t side : {0, 1}) {
        spans_.narrow(i, halves.at(side));
        if (is_ruled_out()) {
          box[i] = halves.at(1 - side);
          return;
        }
        doubt += spans_.doubt(condition_);
      }
      spans_.narrow(i, box[i]);
      const std::pair rank(std::round(doubt * 1024), -box[i].count());
      if (least && *least <= rank) continue;
      least = rank;
      best = i;
    }
    const std::array<Span, 2> halves = halves_of(box[best]);
    const std::size_t side = lane_.random.below(2);
    open_.push_back(box);
    open_.back()[best] = halves.at(1 - side);
    box[best] = halves.at(side);
  }

  template <class T>
  bool try_points(const Box& box, std::size_t count) {
    BoxPoints<T> points(cut_, box, count, spans_);
    const std::vector<T>& holds = points.of(condition_);
    const std::size_t start = lane_.random.below(count);
    for (std::size_t i = 0, tried = 0; i < count && tried < 4; ++i) {
      const std::size_t at = (start + i) % count;
      if (holds[at] == 0) continue;
      std::vector<Wide> point;
      for (const NodeId variable : cut_.variables) point.emplace_back(points.of(variable)[at]);
      if (realise(point)) return true;
      ++false_points_;
      ++tried;
    }
    return false;
  }

  bool realise(const std::vector<Wide>& point) {
    const Formula& formula = lane_.formula;
    lane_.start(row_, col_);
    const auto steer_each = [&](std::size_t slot, auto is_due) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        if (is_due(formula[cut_.variables[i]])) lane_.steer(cut_.variables[i], slot, Want::exactly(point[i]));
      }
    };
    steer_each(0, [](const Node& node) { return node.operands.empty() && !node.axes.k; });
    std::size_t slot = 0;
    if (std::ranges::any_of(cut_.variables, [&](NodeId id) { return formula[id].axes.k; })) {
      if (!lane_.is_laid_out()) lane_.lay_out(formula.contract.max_terms());
      slot = lane_.single_term();
    }
    steer_each(slot, [](const Node& node) { return node.operands.empty() && node.axes.k; });
    steer_each(slot, [](const Node& node) { return !node.operands.empty(); });
    lane_.complete();
    return lane_.holds(condition_);
  }

  Lane& lane_;
  int row_, col_;
  NodeId condition_;
  Cut cut_;
  BoxSpans spans_;
  std::vector<Box> open_;
  int false_points_ = 0;  // They meet the condition, but the lane could not make a case of them.
};

// The factors that are themselves made of products.
std::vector<NodeId> made_factors(const Formula& formula, NodeId condition) {
  std::vector<bool> has_product(condition + 1);
  std::vector<NodeId> factors;
  for (const NodeId id : formula.cone({condition})) {
    const Node& node = formula[id];
    const auto is_made = [&](NodeId operand) { return has_product[operand]; };
    has_product[id] = is_a(node, OpKind::multiply) || std::ranges::any_of(node.operands, is_made);
    if (is_a(node, OpKind::multiply)) std::ranges::copy_if(node.operands, std::back_inserter(factors), is_made);
  }
  return factors;
}

}  // namespace

Satisfied bisect(Lane& lane, int row, int col, NodeId condition, std::int64_t most_steps) {
  // Many products give one factor, so it is quicker to go through the factor's own values, if that settles it.
  if (std::vector<NodeId> factors = made_factors(lane.formula, condition); !factors.empty()) {
    lane.start(row, col);
    Satisfied found = Bisection(lane, row, col, condition, std::move(factors)).run(most_steps / 8);
    if (found.answer != formal::Answer::unknown) return found;
  }
  lane.start(row, col);
  return Bisection(lane, row, col, condition, {}).run(most_steps);
}

}  // namespace bitexact
