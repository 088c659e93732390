// This is branch and bound. It settles what a SAT solver finds hardest, the size of a product or a polynomial.
//
// The variables are the inputs and the reductions that the condition depends on, and a box gives each a part of its
// span. Where the condition's span over a box is 0, the box holds no case. A small box is tried point by point in host
// integers, and any other is halved. A reduction is bounded by what its terms share, and the variables otherwise count
// as independent, so every true case lies in some box: if none is left, there is no case. A point that is found is
// handed to the lane, which checks it.
#include "tb/formula/bisect.hpp"

#include <cmath>

#include "tb/formula/vertices.hpp"

namespace bitexact {
namespace {

using Box = std::vector<Span>;

constexpr std::size_t most_variables = 16, points_for_a_step = 128;
constexpr int most_points = 4096, most_false_points = 48;

Wide points_in(const Span& span) { return span.constant() ? 1 : (span.range.max - span.range.min) / span.step + 1; }

Wide points_in(const Box& box) {
  Wide points = 1;
  for (const Span& span : box) points = points * points_in(span);
  return points;
}

std::array<Span, 2> halves_of(const Span& span) {
  const Wide upper = span.range.min + (points_in(span) >> 1) * span.step;
  return {Span::over({span.range.min, upper - span.step}, span.step), Span::over({upper, span.range.max}, span.step)};
}

std::optional<Span> part_of(const Span& span, const Range& bounds) {
  if (span.constant()) return bounds.contains(span.value()) ? std::optional(span) : std::nullopt;
  const Range both = intersection(span.range, bounds);
  const Range part{both.min + floor_mod(span.range.min - both.min, span.step),
                   both.max - floor_mod(both.max - span.range.min, span.step)};
  return part.empty() ? std::nullopt : std::optional(Span::over(part, span.step));
}

// The part of a formula between a condition and its variables.
class Cut {
 public:
  Cut(Lane& lane, NodeId condition, std::vector<NodeId> factors)
      : formula(lane.formula), sources(formula.nodes.size()), factors_(std::move(factors)) {
    std::vector<bool> needed(sources.size()), in_terms(sources.size());
    needed[condition] = true;
    const bool has_length = !formula.contract.terms().constant();
    const auto is_length = [](const Node& node) { return is_a(node, "input") && node.input == terms_input; };
    if (const auto found = std::ranges::find_if(formula.nodes, is_length); has_length && found != formula.nodes.end())
      length = found - formula.nodes.begin();
    for (NodeId id = condition + 1; id-- > 0;) {
      const Node& node = formula[id];
      needed[id] = needed[id] || (in_terms[id] && !node.axes.k);
      if (needed[id]) {
        nodes.push_back(id);
        bits = std::max({bits, node.span.range.signed_bits(), node.op->working_bits(formula, node)});
        if (is_variable(id)) add_variable(id, node.axes.k ? node.span : lane.span(id));
      }
      if (node.span.constant() || is_free(id)) continue;
      for (const NodeId operand : node.operands) {
        needed[operand] = needed[operand] || (needed[id] && !is_variable(id));
        in_terms[operand] = in_terms[operand] || (in_terms[id] && node.axes.k) || (needed[id] && is_variable(id));
      }
    }
    if (length && !needed[*length]) length.reset();
    for (const NodeId id : nodes) {
      // The nodes of conditions have no text, and are too many.
      const std::optional<Range> closer = formula[id].text.empty() ? std::nullopt : vertex_bounds(formula, id);
      if (closer && !is_variable(id)) bounds.emplace(id, *closer);
    }
    std::ranges::reverse(nodes);
    if (variables.size() <= most_variables) trace_sources(condition);
  }

  // A reduction of one term is that term.
  [[nodiscard]] bool passes_on(const Node& node) const {
    return node.op->signature.reduces && node.operands.size() == 1 && formula.contract.max_terms() == 1 &&
           node.span.range == formula[node.operands[0]].span.range;
  }
  // It takes any value of its span, whatever the other variables are.
  [[nodiscard]] bool is_free(NodeId id) const {
    return formula[id].operands.empty() || std::ranges::count(factors_, id) > 0;
  }
  [[nodiscard]] bool is_variable(NodeId id) const {
    const Node& node = formula[id];
    return !node.span.constant() && (is_free(id) || (node.op->signature.reduces && !passes_on(node)));
  }
  [[nodiscard]] std::size_t variable_at(NodeId id) const {
    return std::ranges::find(variables, id) - variables.begin();
  }

  const Formula& formula;
  std::vector<NodeId> nodes, variables;
  std::vector<unsigned> sources;  // By node, a bit for each variable that it depends on.
  Box whole;
  std::map<NodeId, Range> bounds;  // Of the nodes that have closer ones than their spans.
  std::optional<NodeId> length;    // The input `terms`, if that is a variable.
  unsigned in_reductions = 0;      // The variables that some reduction depends on.
  int bits = 0;                    // Of the widest step.

 private:
  void add_variable(NodeId id, const Span& span) {
    variables.push_back(id);
    whole.push_back(span);
  }

  void trace_sources(NodeId condition) {
    for (const NodeId id : formula.cone({condition})) {
      const Node& node = formula[id];
      for (const NodeId operand : node.operands) sources[id] |= is_free(id) ? 0 : sources[operand];
      if (variable_at(id) == variables.size()) continue;
      if (!is_free(id) && length) sources[id] |= 1U << variable_at(*length);
      in_reductions |= sources[id];
      sources[id] |= 1U << variable_at(id);
    }
  }

  std::vector<NodeId> factors_;
};

// The spans of the nodes over one box after another. Each is worked out when it is asked for.
class BoxSpans {
 public:
  explicit BoxSpans(const Cut& cut) : cut_(cut), box_(cut.whole), known_(cut.sources.size()) {}

  std::int64_t steps = 0;

  void narrow(std::size_t variable, const Span& span) {
    if (box_[variable].range == span.range) return;
    box_[variable] = span;
    for (const NodeId id : cut_.nodes) known_[id].is_fresh &= (cut_.sources[id] >> variable & 1) == 0;
  }

  const Span& of(NodeId id) {
    Known& known = known_[id];
    if (known.is_fresh) return known.span;
    const Node& node = cut_.formula[id];
    if (node.span.constant()) return node.span;
    if (cut_.is_free(id)) return box_[cut_.variable_at(id)];
    if (cut_.passes_on(node)) return of(node.operands[0]);
    Operands operands(*this, node);
    known.span = node.op->span(node, operands);
    if (cut_.is_variable(id)) {
      const Span& own = box_[cut_.variable_at(id)];
      const std::optional<Span> both = part_of(own, known.span.range);
      known.is_empty = !both;
      known.span = both.value_or(own);
    } else if (const auto bounds = cut_.bounds.find(id); bounds != cut_.bounds.end()) {
      known.span = part_of(known.span, bounds->second).value_or(known.span);
    }
    known.is_fresh = true;
    ++steps;
    return known.span;
  }

  // Whether some reduction cannot be where the box has it, given what its terms share.
  bool is_empty() {
    return std::ranges::any_of(cut_.variables, [&](NodeId id) {
      of(id);
      return known_[id].is_empty;
    });
  }

  // How far a condition is from being settled: the bits of the spans that its open comparisons compare.
  double doubt(NodeId id) {
    if (of(id).constant()) return 0;
    const Node& node = cut_.formula[id];
    const auto width = [&](NodeId one) { return static_cast<double>(of(one).range.count()); };
    if (cut_.is_variable(id)) return std::log2(width(id));
    if (is_a(node, "less") || is_a(node, "equal")) return std::log2(width(node.operands[0]) + width(node.operands[1]));
    if (!is_a(node, "select")) return std::log2(width(id));
    const Range& test = of(node.operands[0]).range;
    return doubt(node.operands[0]) + doubt(node.operands[test == only(0) ? 2 : 1]);
  }

 private:
  struct Known {
    Span span;
    bool is_fresh = false, is_empty = false;
  };

  // Under a reduction, what has the axis k may be any term, not only the one that the box is about.
  class Operands : public OperandSpans {
   public:
    Operands(BoxSpans& spans, const Node& node, std::map<NodeId, Span>* terms = nullptr)
        : spans_(spans), node_(node), terms_(terms == nullptr && node.op->signature.reduces ? &own_terms_ : terms) {}

    const Span& operator[](std::size_t operand) override {
      const NodeId id = node_.operands[operand];
      const Node& node = spans_.cut_.formula[id];
      if (terms_ == nullptr || !node.axes.k) return spans_.of(id);
      if (spans_.cut_.is_free(id) || node.op->signature.reduces || node.span.constant()) return node.span;
      if (const auto found = terms_->find(id); found != terms_->end()) return found->second;
      Operands operands(spans_, node, terms_);
      ++spans_.steps;
      return terms_->emplace(id, node.op->span(node, operands)).first->second;
    }
    std::vector<TermRun> runs() override {
      const Cut& cut = spans_.cut_;
      return {{.span = (*this)[0], .count = cut.length ? spans_.of(*cut.length).range : cut.formula.contract.terms()}};
    }
    Span input(InputId) override { throw std::logic_error("bisect: an input is a variable"); }

   private:
    BoxSpans& spans_;
    const Node& node_;
    std::map<NodeId, Span> own_terms_, *terms_;
  };

  const Cut& cut_;
  Box box_;
  std::vector<Known> known_;
};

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
    if (is_a(node, "select") && std::ranges::all_of(of(node.operands[0]), [](const T& test) { return test == 0; }))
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
    for (const Span& faster : std::span(box_).first(variable)) period *= static_cast<std::size_t>(points_in(faster));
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
    if (cut_.variables.size() > most_variables) return {};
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

  // By a variable of which one half is ruled out, or else by the one that leaves least in doubt.
  void halve(Box& box) {
    std::optional<std::pair<double, Wide>> least;
    std::size_t best = 0;
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (box[i].constant()) continue;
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
      const std::pair rank(std::round(doubt * 1024), -points_in(box[i]));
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
    has_product[id] = is_a(node, "multiply") || std::ranges::any_of(node.operands, is_made);
    if (is_a(node, "multiply")) std::ranges::copy_if(node.operands, std::back_inserter(factors), is_made);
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
