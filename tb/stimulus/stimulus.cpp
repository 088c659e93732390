#include "tb/stimulus/stimulus.hpp"

#include <utility>

#include "tb/stimulus/spread.hpp"

namespace bitexact {
namespace {

constexpr int usual_attempts = 4, attempts_at_extremes = 12, attempts_at_rare_corners = 32;
constexpr std::size_t most_terms_kept = 64;

struct Solved {
  Solution solution;
  bool hits_goal = false;
};

// Steers lanes to corners, and keeps the best of a few attempts.
class AimSolver {
 public:
  AimSolver(const Corners& corners, Random& random)
      : corners_(corners), contract_(corners.formula.contract), random_(random), lane_(corners.formula, random) {}

  // With a `first` lane, the inputs that this one shares with it have their values already.
  Solved one_lane(const Aim& aim, int row, int col, const Case* configured, const Solution* first = nullptr) {
    const Corner& corner = corners_.all[aim.index];
    const bool is_rare = corner.is_rare && aim.every_lane;
    const int attempts = is_rare ? attempts_at_rare_corners : corner.is_extreme ? attempts_at_extremes : usual_attempts;
    // Its condition would cost a pass over all the terms.
    const bool is_checked = corner.condition && !aim.term;
    Solved best;
    int least_flaws = INT32_MAX;
    for (int attempt = 0; attempt < attempts && least_flaws > 0; ++attempt) {
      lane_.start(row, col, configured);
      lane_.is_thorough = is_rare && attempt >= usual_attempts;
      if (first != nullptr) share(*first, differing_axes(corners_.formula, corner.node));
      lane_.follow(route_for(aim));
      lane_.complete();
      const bool met = is_checked ? lane_.holds(corner.condition->id) : !lane_.missed;
      const int flaws = (met ? 0 : 2) + (lane_.hidden ? 1 : 0);
      if (flaws >= least_flaws) continue;
      least_flaws = flaws;
      best.solution = lane_.solution();
      best.hits_goal = is_checked && met;
    }
    return best;
  }

  std::vector<Solution> each_lane(const Aim& aim, const Case* configured) {
    std::vector<Solution> all;
    for (const auto& [row, col] : lanes_of(corners_.formula, corners_.all[aim.index].node))
      all.push_back(one_lane(aim, row, col, configured, all.empty() ? nullptr : &all.front()).solution);
    return all;
  }

 private:
  void share(const Solution& first, Axes apart) {
    if (!lane_.is_laid_out()) lane_.lay_out(first.counts);
    for (const InputId input : contract_.inputs()) {
      if (input == terms_input || !is_shared(contract_, input, apart)) continue;
      for (std::size_t slot = 0; slot < first.values[input].size(); ++slot)
        lane_.fix(input, slot, first.values[input][slot].value());
    }
  }

  // It gives the sum the terms that the aim needs, if its length is still free.
  Route route_for(const Aim& aim) {
    const Corner& corner = corners_.all[aim.index];
    if (!lane_.is_laid_out() && (aim.term || aim.kind == Aim::Kind::each_term)) {
      const Wide wanted = aim.term ? *aim.term + 1 : contract_.terms_per_beat;
      lane_.lay_out(static_cast<std::size_t>(contract_.terms().nearest(wanted)));
    }
    if (aim.term && *aim.term < lane_.solution().counts.size()) return corners_.route_to(corner, *aim.term, random_);
    return corners_.route_to(corner, random_);
  }

  const Corners& corners_;
  const Contract& contract_;
  Random& random_;
  Lane lane_;
};

// The same terms again, moved on by one place each time. The case is left as the last of those.
void add_turns(Case& tile, Batch& batch) {
  const Contract& contract = batch.contract();
  for (int turn = 1; turn < turns_for(contract, tile.terms()); ++turn) {
    for (const InputId input : contract.inputs()) {
      if (!contract.is_operand(input)) continue;
      std::vector<std::int64_t>& values = tile.operands(input);
      std::ranges::rotate(values, values.begin() + static_cast<std::ptrdiff_t>(contract.width(contract.axes(input))));
    }
    batch.push_back(tile);
  }
}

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
  aims_ = list_aims(corners, random);
  windows_ = unlimited_windows(corners, std::clamp<std::size_t>(2048 / slots_of(corners.formula), 4, 64), random);
}

std::vector<std::size_t> Stimulus::solve(std::span<const Aim> aims, bool one_configuration, Random& random,
                                         Batch& batch) const {
  const Contract& contract = batch.contract();
  const bool is_slow_to_keep =
      contract.domains[terms_input].held && std::cmp_greater(contract.max_terms(), most_terms_kept);
  const bool has_configuration = std::ranges::any_of(contract.domains, &Domain::held);
  const auto is_held_operand = [&](InputId input) {
    return contract.is_operand(input) && contract.domains[input].held;
  };
  const bool may_turn = !one_configuration || std::ranges::none_of(contract.inputs(), is_held_operand);
  AimSolver solver(corners, random);
  std::vector<std::size_t> hit;
  std::optional<Case> last;
  for (const Aim& aim : aims) {
    // The solver is freest when it may choose the configuration too.
    const bool keeps =
        last && has_configuration && (one_configuration || (!aim.every_lane && !is_slow_to_keep && random.one_in(2)));
    const Case* configured = keeps ? &*last : nullptr;
    if (aim.kind == Aim::Kind::lane_alone || aim.kind == Aim::Kind::term_alone) {
      last = alone(aim, configured, random, batch);
      continue;
    }
    const Corner& corner = corners.all[aim.index];
    if (aim.kind == Aim::Kind::each_lane) {
      last = spread(solver.each_lane(aim, configured), differing_axes(corners.formula, corner.node), configured, random,
                    batch);
      continue;
    }
    const int any_row = random.between(0, contract.rows - 1), any_col = random.between(0, contract.cols - 1);
    const auto [row, col] = aim.lane.value_or(std::pair(any_row, any_col));
    const Solved solved = solver.one_lane(aim, row, col, configured);
    // A goal counts only where every lane has it.
    const bool every_lane = aim.every_lane || contract.lanes() == 1;
    if (solved.hits_goal && every_lane) hit.push_back(*goals.number_of(corner));
    last = spread(solved.solution, every_lane, configured, random, batch);
    if (aim.kind == Aim::Kind::each_term && may_turn) add_turns(*last, batch);
  }
  return hit;
}

// A random case in which all of one input is at its zero point, but for the lane or the term of the aim.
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
      const std::vector<Wide>& given = tile.values[node.input];
      zeros[lane] = is_a(node, OpKind::constant) ? node.number : given[lane % given.size()];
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
