// A best-first search. Orders, skews and latencies multiply to far more layouts than can be tried, but a layout that is
// partly right shows: with the operands in order and the results not, the right values come in the wrong places; with
// the latency right and the skew not, one lane is right. So each layout gets a likeness from a few random cases, less a
// little for each step from the design file's, and the neighbours of the best are tried next. Where nothing is alike
// yet, that makes it a breadth-first search. The likeness only steers: the caller has to confirm what is found.
#include "tb/explain/layout_search.hpp"

#include <map>
#include <numeric>
#include <set>

#include "tb/explain/binding_text.hpp"
#include "tb/explain/identify.hpp"

namespace bitexact {
namespace {

constexpr double cost_of_a_step = 0.03, clear_gain = 0.1;
constexpr double lane_agrees = 0.8, lane_is_settled = 0.995;  // Correlations.
constexpr std::size_t fewest_layouts = 40, most_layouts = 500, values_driven = 4'000'000, effort_when_open = 12;

std::vector<double> as_doubles(const Column& column) {
  std::vector<double> values;
  with_host(column.host(), [&]<class T>() {
    for (const T& value : column.as<T>()) values.push_back(static_cast<double>(value));
  });
  return values;
}

// Pearson's, between every `lanes`th value of the two from `lane` on. 0 if either is constant.
double correlation(const std::vector<double>& a, const std::vector<double>& b, std::size_t lane, std::size_t lanes) {
  struct {
    double count = 0, a = 0, b = 0, aa = 0, bb = 0, ab = 0;
  } sums;
  for (std::size_t i = lane; i < a.size(); i += lanes) {
    sums.count += 1;
    sums.a += a[i];
    sums.b += b[i];
    sums.aa += a[i] * a[i];
    sums.bb += b[i] * b[i];
    sums.ab += a[i] * b[i];
  }
  const double spread = (sums.count * sums.aa - sums.a * sums.a) * (sums.count * sums.bb - sums.b * sums.b);
  return spread > 0 ? (sums.count * sums.ab - sums.a * sums.b) / std::sqrt(spread) : 0;
}

double share_in_place(const std::vector<double>& got, const std::vector<double>& expected) {
  return std::inner_product(got.begin(), got.end(), expected.begin(), 0.0, std::plus(), std::equal_to()) /
         static_cast<double>(got.size());
}

double share_anywhere(std::vector<double> got, std::vector<double> expected) {
  std::ranges::sort(got);
  std::ranges::sort(expected);
  std::vector<double> common;
  std::ranges::set_intersection(got, expected, std::back_inserter(common));
  return static_cast<double>(common.size()) / static_cast<double>(got.size());
}

struct Likeness {
  double score = 0;
  bool is_exact = false, breaks_protocol = false;
  bool is_settled = true;             // Every lane follows its expected value, so what is wrong is the arithmetic.
  std::map<Result, double> agreeing;  // The share of each result's lanes that mostly do.
};

// Correlation finds the layout under a wrong rounding or shift too, where no value is equal.
void add_likeness(const Player& player, Result result, std::size_t cases, Likeness& likeness) {
  const Results& wanted = player.checker.expected();
  const std::vector<double> got = as_doubles(player.observed[result]);
  if (!wanted.has(result) || got.empty() || wanted[result].size() != got.size()) return;
  const std::vector<double> expected = as_doubles(wanted[result]);
  const bool has_sums = wanted.has(Result::raw) && wanted[Result::raw].size() == got.size();
  const std::vector<double> sums = has_sums ? as_doubles(wanted[Result::raw]) : expected;
  const std::size_t lanes = got.size() / cases;
  likeness.score += share_in_place(got, expected) + share_anywhere(got, expected);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const double best = std::max({correlation(got, expected, lane, lanes), correlation(got, sums, lane, lanes), 0.0});
    // The fourth power takes away what chance gives.
    likeness.score += std::pow(best, 4) / static_cast<double>(lanes);
    likeness.agreeing[result] += best > lane_agrees ? 1 / static_cast<double>(lanes) : 0;
    likeness.is_settled &= best > lane_is_settled;
  }
}

// Half of the cases get operands that mean the same whether they are signed or not.
void hide_signs(const Contract& contract, Segment& probe) {
  for (std::size_t index = 0; contract.multiplies && index < probe.cases.size(); index += 2) {
    for (const Key key : {Key::x, Key::w}) {
      const Domain& domain = contract[key];
      const std::int64_t mask = (std::int64_t{1} << (domain.format.bits - 1)) - 1;
      for (std::int64_t& value : probe.cases[index].operands(input_of(key))) {
        if (domain.fixed.empty() && !domain.held && domain.range.contains(value & mask)) value &= mask;
      }
    }
  }
}

class LayoutSearch {
 public:
  LayoutSearch(const Design& design, const ModelInterface& model, std::uint64_t seed, bool contract_is_open)
      : design_(design), trial_(design), model_(model), probe_(random_segment(design, seed)) {
    if (contract_is_open) hide_signs(design.contract, probe_);
    const Contract& contract = design.contract;
    std::size_t values = 0;
    for (const Case& tile : probe_.cases) values += (tile.terms() + std::size_t{4}) * (contract.lanes() + 4);
    tries_left_ = std::clamp(values_driven / values, fewest_layouts, most_layouts);
    if (contract_is_open) tries_left_ *= effort_when_open;
  }

  LayoutFit run() {
    try_layout(layout_of(design_.binding), 0, true);
    const Likeness stated = best_.likeness;
    if (stated.breaks_protocol) return {.breaks_protocol = true};
    while (!is_over() && !frontier_.empty()) {
      const Node node = std::move(frontier_.extract(frontier_.begin()).mapped());
      if (node.wants_latencies) try_latencies(node);
      for (const Layout& next : neighbours(design_, node.layout))
        try_layout(next, node.steps + 1, timing_text(next) != timing_text(node.layout));
    }
    const bool is_better = best_.steps > 0 && (best_.likeness.is_exact || best_.rank() > stated.score + clear_gain);
    return {.better = is_better ? std::optional(best_.layout) : std::nullopt,
            .is_exact = best_.likeness.is_exact,
            .skewed = skewed_output()};
  }

 private:
  struct Node {
    Layout layout;
    int steps = 0;
    bool wants_latencies = false;  // Its last step may have moved the results in time.
    Likeness likeness;

    [[nodiscard]] double rank() const { return likeness.score - cost_of_a_step * steps; }
  };

  [[nodiscard]] bool is_over() const {
    return tries_left_ == 0 || best_.likeness.is_exact || best_.likeness.is_settled;
  }

  Likeness measure(const Layout& layout) {
    apply_layout(layout, trial_.binding);
    Player player(trial_, model_);
    player.bench.power_up(power_up_zeros);
    const Outcome outcome = player.play(probe_, false);
    if (outcome.fault) return {.breaks_protocol = true, .is_settled = false};
    Likeness likeness{.is_exact = !outcome.failed()};
    for (const Result result : player.observed.all()) {
      if (result != Result::saturated || !design_.contract.has_keys())
        add_likeness(player, result, probe_.cases.size(), likeness);
    }
    return likeness;
  }

  void try_layout(const Layout& layout, int steps, bool wants_latencies) {
    if ((steps > 0 && is_over()) || !seen_.insert(order_text(layout) + timing_text(layout)).second) return;
    --tries_left_;
    const Node node{.layout = layout, .steps = steps, .wants_latencies = wants_latencies, .likeness = measure(layout)};
    if (steps == 0 || node.likeness.is_exact || node.rank() > best_.rank()) best_ = node;
    frontier_.emplace(node.rank(), node);
  }

  void try_latencies(const Node& node) {
    apply_layout(node.layout, trial_.binding);
    for (const Latencies& latencies : other_latencies(trial_)) {
      Layout next = node.layout;
      for (std::size_t i = 0; i < latencies.size(); ++i) next[design_.binding.inputs.size() + i].latency = latencies[i];
      try_layout(next, node.steps + 1, false);
    }
  }

  [[nodiscard]] std::optional<Layout> skewed_output() const {
    const Binding& binding = design_.binding;
    for (std::size_t i = 0; binding.clock && !best_.likeness.is_exact && i < own_tables(design_, "output"); ++i) {
      for (std::size_t number = 0; binding.outputs[i].valid && number < binding.outputs[i].fields.size(); ++number) {
        const Field& field = binding.outputs[i].fields[number];
        const auto share = best_.likeness.agreeing.find(field.result);
        if (field.longest_delay() > 0 || field.lanes.size() == 1 || share == best_.likeness.agreeing.end()) continue;
        if (std::lround(share->second * static_cast<double>(field.lanes.size())) != 1) continue;
        Layout layout = best_.layout;
        set_skew(layout[binding.inputs.size() + i].fields[number], 1, 0);
        return layout;
      }
    }
    return std::nullopt;
  }

  const Design& design_;
  Design trial_;
  const ModelInterface& model_;
  Segment probe_;
  std::size_t tries_left_ = 0;
  std::set<std::string> seen_;
  std::multimap<double, Node, std::greater<>> frontier_;  // Of equal ones, the oldest first.
  Node best_;
};

}  // namespace

LayoutFit fit_layout(const Design& design, const ModelInterface& model, std::uint64_t seed, bool contract_is_open) {
  return LayoutSearch(design, model, seed, contract_is_open).run();
}

}  // namespace bitexact
