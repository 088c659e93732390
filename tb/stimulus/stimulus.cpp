#include "tb/stimulus/stimulus.hpp"

#include <utility>

#include "tb/stimulus/spread.hpp"

namespace bitexact {
namespace {

constexpr int attempts = 4, attempts_at_extremes = 12;
constexpr std::size_t most_alone = 256, most_terms_kept = 64;

// How many terms the solver works through, one by one, for a case.
std::size_t slots_of(const Formula& formula) { return formula.terms_differ() ? formula.contract.max_terms() : 1; }

}  // namespace

std::shared_ptr<Stimulus> Stimulus::of(const Contract& contract, const std::vector<Result>& observed,
                                       std::uint64_t seed) {
  static std::tuple<std::shared_ptr<const Formula>, std::vector<Result>, std::uint64_t> made_for;
  static std::shared_ptr<Stimulus> last;
  if (std::tuple wanted(contract.formula, observed, seed); wanted != made_for) {
    last = std::make_shared<Stimulus>(contract, observed, seed);
    made_for = std::move(wanted);
  }
  return last;
}

Stimulus::Stimulus(const Contract& contract, const std::vector<Result>& observed, std::uint64_t seed)
    : corners(*contract.formula, observed), goals(corners, seed) {
  Random random(seed, UINT64_MAX / 4);
  list_aims(random);
  const std::size_t count = std::clamp<std::size_t>(2048 / slots_of(corners.formula), 4, 64);
  while (windows_.size() < count) {
    std::optional<Windows> windows = unlimited_windows(corners, random);
    if (!windows) break;
    windows_.push_back(std::move(*windows));
  }
}

// Each corner is tried once, and then in rounds by its weight. Small cases are cheap, so they get more rounds.
void Stimulus::list_aims(Random& random) {
  const Contract& contract = corners.formula.contract;
  const std::size_t products = std::size_t{1} * contract.lanes() * contract.max_terms();
  const std::size_t cases = products <= 1024 ? 3000 : products <= 1 << 18 ? 1200 : 400;
  const std::size_t budget = std::clamp<std::size_t>(cases * 16 / slots_of(corners.formula), 100, cases);
  std::vector<Aim> once, spare, round;
  for (std::size_t index = 0; index < corners.all.size(); ++index) {
    const Corner& corner = corners.all[index];
    if (corner.condition && corner.condition->range() == only(0) && corner.weight < 4) continue;
    if (corner.is_extreme) aims_.push_back({.index = index, .every_lane = true});
    (corner.weight == 0 ? spare : once).push_back({.index = index, .every_lane = corner.condition.has_value()});
    round.insert(round.end(), corner.weight, {.index = index});
  }
  // Each lane's fixed values have extremes of their own.
  const std::vector<Aim> extremes = aims_;
  std::vector<std::pair<int, int>> lanes = corners.formula.distinct_lanes();
  shuffle(lanes, random);
  for (const auto& lane : std::span(lanes).first(lanes.size() > 1 ? std::min(lanes.size(), most_alone) : 0)) {
    for (const Aim& extreme : extremes) once.push_back({.index = extreme.index, .every_lane = true, .lane = lane});
  }
  for (const InputId input : contract.inputs()) {
    const Domain& domain = contract.domains[input];
    if (domain.constant() || !domain.fixed.empty() || domain.sorted || !domain.choices.empty()) continue;
    const auto add = [&](Aim::Kind kind, std::size_t count) {
      for (std::size_t i = 0; i < std::min(count, most_alone) && count > 1; ++i) {
        const Aim aim{.kind = kind,
                      .index = i < most_alone / 2 || count <= most_alone ? i : count - 1 - random.below(count / 2),
                      .input = input};
        once.insert(once.end(), kind == Aim::Kind::lane_alone && count < most_alone ? 3 : 1, aim);
      }
    };
    add(Aim::Kind::lane_alone, contract.width(contract.axes(input)));
    if (contract.is_operand(input)) add(Aim::Kind::term_alone, contract.max_terms());
  }
  shuffle(spare, random);
  spare.resize(std::min(spare.size(), budget / 2));
  const std::size_t first = aims_.size();
  aims_.insert(aims_.end(), once.begin(), once.end());
  for (std::size_t left = budget - std::min(budget / 2, once.size()); left > 0 && !round.empty();) {
    shuffle(round, random);
    const std::size_t taken = std::min(left, round.size());
    aims_.insert(aims_.end(), round.begin(), round.begin() + static_cast<std::ptrdiff_t>(taken));
    left -= taken;
  }
  // Mixed, so that a fault at any node shows early.
  std::span mixed = std::span(aims_).subspan(first);
  shuffle(mixed, random);
  aims_.insert(aims_.end(), spare.begin(), spare.end());
}

std::vector<std::size_t> Stimulus::solve(std::span<const Aim> aims, bool one_configuration, Random& random,
                                         Batch& batch) const {
  const Contract& contract = batch.contract();
  const bool is_slow_to_keep =
      contract.domains[terms_input].held && std::cmp_greater(contract.max_terms(), most_terms_kept);
  const bool has_configuration = std::ranges::any_of(contract.domains, &Domain::held);
  Lane lane(corners.formula, random);
  std::vector<std::size_t> hit;
  std::optional<Case> last;
  for (const Aim& aim : aims) {
    // The solver is freest when it may choose the configuration too.
    const bool keeps =
        last && has_configuration && (one_configuration || (!aim.every_lane && !is_slow_to_keep && random.one_in(2)));
    const Case* configured = keeps ? &*last : nullptr;
    if (aim.kind != Aim::Kind::corner) {
      last = alone(aim, configured, random, batch);
      continue;
    }
    const Corner& corner = corners.all[aim.index];
    const int any_row = random.between(0, contract.rows - 1), any_col = random.between(0, contract.cols - 1);
    const auto [row, col] = aim.lane.value_or(std::pair(any_row, any_col));
    Solution best;
    int least_flaws = INT32_MAX;
    for (int attempt = 0; attempt < (corner.is_extreme ? attempts_at_extremes : attempts) && least_flaws > 0;
         ++attempt) {
      lane.start(row, col, configured);
      lane.follow(corners.route_to(corner, random));
      lane.complete();
      const bool met = corner.condition ? lane.holds(corner.condition->id) : !lane.missed;
      const int flaws = (met ? 0 : 2) + (lane.hidden ? 1 : 0);
      if (flaws >= least_flaws) continue;
      least_flaws = flaws;
      best = lane.solution();
    }
    // A goal counts only where every lane has it.
    const bool every_lane = aim.every_lane || contract.lanes() == 1;
    if (corner.condition && least_flaws < 2 && every_lane) hit.push_back(*goals.number_of(corner));
    last = spread(best, every_lane, configured, random, batch);
  }
  return hit;
}

Case Stimulus::alone(const Aim& aim, const Case* configured, Random& random, Batch& batch) const {
  const Contract& contract = batch.contract();
  const bool keeps_length = configured != nullptr && contract.domains[terms_input].held;
  const Wide wanted =
      keeps_length ? configured->terms() : (aim.kind == Aim::Kind::term_alone ? aim.index : 0) + 1 + random.below(4);
  Batch drawn(contract, batch.host());
  draw(drawn, {.count = 1, .terms = only(contract.terms().nearest(wanted))}, random);
  Case tile = drawn[0];

  const Axes axes = contract.axes(aim.input);
  const Range& range = contract.domains[aim.input].range;
  const std::size_t lanes = contract.width(axes), count = tile.count(contract, aim.input);
  const std::optional<NodeId> zero_point = random.one_in(3) ? std::nullopt : zero_point_of(corners, aim.input);
  std::vector<Wide> zeros(lanes);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (zero_point) {
      const Node& node = corners.formula[*zero_point];
      zeros[lane] = node.support == 0
                        ? node.number
                        : tile.values[node.input][node.axes == Axes{} ? 0 : lane % tile.values[node.input].size()];
    }
    zeros[lane] = range.nearest(zeros[lane]);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_kept = (aim.kind == Aim::Kind::lane_alone ? i % lanes : i / lanes) == aim.index;
    const Wide& zero = zeros[i % lanes];
    if (!is_kept) tile.set(contract, aim.input, i, zero);
    if (is_kept && tile.get(contract, aim.input, i) == zero)
      tile.set(contract, aim.input, i, zero == range.max ? range.min : range.max);
  }
  for (const InputId input : contract.inputs()) {
    if (configured == nullptr || !contract.domains[input].held) continue;
    tile.values[input] = configured->values[input];
    if (contract.is_operand(input)) tile.operands(input) = configured->operands(input);
  }
  put_in_order(contract, tile);
  for (int copies = corners.formula.has_history() ? tile.terms() : 1; copies > 0; --copies) batch.push_back(tile);
  return tile;
}

}  // namespace bitexact
