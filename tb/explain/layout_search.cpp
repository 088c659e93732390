// A best-first search. Orders, skews and latencies multiply to far more layouts than can be tried, but a layout that is
// partly right shows: with the operands in order and the results not, the right values come in the wrong places; with
// the latency right and the skew not, one lane is right. So each layout gets a likeness from a few random cases, less a
// little for each step from the design file's, and the neighbours of the best are tried next. Where nothing is alike
// yet, that makes it a breadth-first search. The likeness only steers: the caller has to confirm what is found.
#include "tb/explain/layout_search.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "tb/dut/design_size.hpp"
#include "tb/explain/binding_text.hpp"
#include "tb/explain/latencies.hpp"
#include "tb/explain/probes.hpp"
#include "tb/sim/player.hpp"

namespace bitexact {
namespace {

constexpr double cost_of_a_step = 0.03, clear_gain = 0.1;
constexpr double lane_agrees = 0.8, lane_is_settled = 0.995;  // Correlations.
constexpr std::uint64_t fewest_layouts = 40, most_layouts = 500, values_driven = 4'000'000;
constexpr std::uint64_t most_layout_work = 16'000'000;  // Cycles, each weighted by the size of the design.
constexpr std::uint64_t effort_when_open = 12, effort_against_second_guess = 4;

// The bench moves each lane of each port, and the model each cell.
std::uint64_t cost_of_a_cycle(const Design& design) {
  constexpr std::uint64_t cost_of_the_loop = 16;
  std::uint64_t cost = cost_of_the_loop + cells_in(design.netlist);
  for (const auto* channels : {&design.binding.inputs, &design.binding.outputs}) {
    for (const Channel& channel : *channels) {
      for (const Field& field : channel.fields) cost += field.lanes.size();
    }
  }
  return cost;
}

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
  LayoutSearch(const Design& design, const ModelInterface& model, const LayoutOptions& options)
      : design_(design), trial_(design), model_(model), probe_(random_segment(design, options.seed)) {
    const Contract& contract = design.contract;
    if (options.contract_is_open) hide_signs(contract, probe_);
    std::uint64_t values = 0;
    for (const Case& tile : probe_.cases) values += (tile.terms() + std::uint64_t{4}) * (contract.lanes() + 4);
    const std::uint64_t effort = options.contract_is_open ? effort_when_open : 1;
    most_tries_ = effort * std::clamp(values_driven / values, fewest_layouts, most_layouts);
    most_cycles_ = effort * most_layout_work / cost_of_a_cycle(design);
    if (options.is_second_guess) {
      most_cycles_ /= effort_against_second_guess;
    } else {
      fewest_tries_ = fewest_layouts;
    }
  }

  LayoutFit run() {
    try_layout(layout_of(design_.binding), 0, true);
    const Likeness stated = best_.likeness;
    if (stated.breaks_protocol) return {.breaks_protocol = true};
    while (!is_over() && !frontier_.empty()) {
      const Candidate candidate = std::move(frontier_.extract(frontier_.begin()).mapped());
      if (candidate.wants_latencies) try_latencies(candidate);
      for (const Layout& next : neighbours(design_, candidate.layout))
        try_layout(next, candidate.steps + 1, timing_text(next) != timing_text(candidate.layout));
    }
    const bool is_better = best_.steps > 0 && (best_.likeness.is_exact || best_.rank() > stated.score + clear_gain);
    return {.better = is_better ? std::optional(best_.layout) : std::nullopt,
            .is_exact = best_.likeness.is_exact,
            .skewed = skewed_output()};
  }

 private:
  struct Candidate {
    Layout layout;
    int steps = 0;
    bool wants_latencies = false;  // Its last step may have moved the results in time.
    Likeness likeness;

    [[nodiscard]] double rank() const { return likeness.score - cost_of_a_step * steps; }
  };

  [[nodiscard]] bool is_over() const {
    const bool is_spent = seen_.size() >= most_tries_ || (seen_.size() >= fewest_tries_ && cycles_ > most_cycles_);
    return is_spent || best_.likeness.is_exact || best_.likeness.is_settled;
  }

  Likeness measure(const Layout& layout) {
    apply_layout(layout, trial_.binding);
    Player player(trial_, model_);
    player.bench.power_up(power_up_zeros);
    const Outcome outcome = player.play(probe_, false);
    cycles_ += player.bench.activity.cycles;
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
    const Candidate candidate{
        .layout = layout, .steps = steps, .wants_latencies = wants_latencies, .likeness = measure(layout)};
    if (steps == 0 || candidate.likeness.is_exact || candidate.rank() > best_.rank()) best_ = candidate;
    frontier_.emplace(candidate.rank(), candidate);
  }

  void try_latencies(const Candidate& candidate) {
    apply_layout(candidate.layout, trial_.binding);
    for (const Latencies& latencies : other_latencies(trial_)) {
      Layout next = candidate.layout;
      for (std::size_t i = 0; i < latencies.size(); ++i) next[design_.binding.inputs.size() + i].latency = latencies[i];
      try_layout(next, candidate.steps + 1, false);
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
  std::uint64_t fewest_tries_ = 0, most_tries_ = 0;
  std::uint64_t cycles_ = 0, most_cycles_ = 0;
  std::set<std::string> seen_;
  std::multimap<double, Candidate, std::greater<>> frontier_;  // Of equal ones, the oldest first.
  Candidate best_;
};

}  // namespace

LayoutFit fit_layout(const Design& design, const ModelInterface& model, const LayoutOptions& options) {
  return LayoutSearch(design, model, options).run();
}

}  // namespace bitexact
