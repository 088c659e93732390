#include "tb/stimulus/aims.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_alone = 256;
// Work is counted in units of a few microseconds: for a lane, for a term that is steered, and for terms that are only
// filled in.
constexpr std::size_t work_of_a_lane = 8, work_of_a_steered_term = 3, terms_to_a_unit = 32;
constexpr std::size_t most_work_at_places = 1 << 20;

bool is_open_goal(const Corner& corner) { return corner.condition && corner.condition->range() != only(0); }

// A design has a comparator or a multiplier of its own for each place: for each term of a beat, and for each lane and
// term that has fixed values of its own. So each goal is aimed at every such place that it has.
class PlaceLister {
 public:
  explicit PlaceLister(const Corners& corners)
      : corners_(corners), formula_(corners.formula), contract_(formula_.contract) {}

  // Where there are too many, a random share.
  std::vector<Aim> list(Random& random) && {
    for (std::size_t index = 0; index < corners_.all.size(); ++index) {
      if (is_open_goal(corners_.all[index]) || corners_.all[index].is_extreme) add_goal(index, random);
    }
    shuffle(priced_, random);
    std::vector<Aim> aims;
    std::size_t total = 0;
    for (const auto& [aim, work] : priced_) {
      total += work;
      if (total > most_work_at_places) break;
      aims.push_back(aim);
    }
    return aims;
  }

 private:
  void add_goal(std::size_t index, Random& random) {
    const Corner& corner = corners_.all[index];
    const bool has_terms = formula_[corner.node].axes.k;
    const auto terms = static_cast<std::size_t>(contract_.max_terms());
    if (has_terms && !formula_.terms_differ() && contract_.terms_per_beat > 1) {
      const auto length = static_cast<int>(contract_.terms().nearest(contract_.terms_per_beat));
      const std::size_t work = work_of_a_lane + turns_for(contract_, length) * work_of_a_case(length);
      priced_.emplace_back(Aim{.kind = Aim::Kind::each_term, .index = index, .every_lane = true}, work);
    }
    const bool by_term = has_terms && formula_.terms_differ();
    const bool skips_the_sum = by_term && formula_[corners_.route_to(corner, 0, random).nodes.front()].axes.k;
    const std::size_t solving =
        work_of_a_lane + (skips_the_sum ? terms / terms_to_a_unit : slots_of(formula_) * work_of_a_steered_term);
    const std::size_t running = work_of_a_case(terms) * (formula_.has_history() ? terms : 1);
    const std::vector<std::pair<int, int>> lanes = lanes_of(formula_, corner.node);
    if (!by_term && lanes.size() == 1) return;
    const bool at_once = lanes.size() > 1 && lanes_are_independent(corner.node);
    // More than the whole allowance is never listed.
    const std::size_t work = at_once ? solving * lanes.size() + running : solving + running;
    const std::size_t count = (by_term ? terms : 1) * (at_once ? 1 : lanes.size());
    const std::size_t listed = std::min(count, most_work_at_places / work + 1);
    for (std::size_t i = 0; i < listed; ++i) {
      const std::size_t place = listed == count ? i : random.below(count);
      Aim aim{.kind = at_once ? Aim::Kind::each_lane : Aim::Kind::corner, .index = index, .every_lane = true};
      if (by_term) aim.term = place % terms;
      if (!at_once) aim.lane = lanes[by_term ? place / terms : place];
      priced_.emplace_back(aim, work);
    }
  }

  [[nodiscard]] std::size_t work_of_a_case(std::size_t terms) const {
    constexpr std::size_t products_to_a_unit = 256;
    return 1 + terms * contract_.lanes() / products_to_a_unit;
  }

  [[nodiscard]] bool lanes_are_independent(NodeId id) const {
    const Axes apart = differing_axes(formula_, id);
    return !formula_.has_history() && std::ranges::none_of(contract_.inputs(), [&](InputId input) {
      return formula_[id].depends_on(input) && input != terms_input && is_shared(contract_, input, apart);
    });
  }

  const Corners& corners_;
  const Formula& formula_;
  const Contract& contract_;
  std::vector<std::pair<Aim, std::size_t>> priced_;
};

std::vector<Aim> lanes_and_terms_alone(const Contract& contract, Random& random) {
  std::vector<Aim> aims;
  for (const InputId input : contract.inputs()) {
    const Domain& domain = contract.domains[input];
    if (!varies(domain) || domain.sorted || !domain.choices.empty()) continue;
    const auto add = [&](Aim::Kind kind, std::size_t count) {
      for (std::size_t i = 0; i < std::min(count, most_alone) && count > 1; ++i) {
        const Aim aim{.kind = kind,
                      .index = i < most_alone / 2 || count <= most_alone ? i : count - 1 - random.below(count / 2),
                      .input = input};
        aims.insert(aims.end(), kind == Aim::Kind::lane_alone && count < most_alone ? 3 : 1, aim);
      }
    };
    add(Aim::Kind::lane_alone, contract.width(contract.axes(input)));
    if (contract.is_operand(input)) add(Aim::Kind::term_alone, contract.max_terms());
  }
  return aims;
}

}  // namespace

// The extremes come first. Then each corner is tried once, and again in rounds by its weight; small cases are cheap, so
// they get more rounds. The spare corners, of weight 0, follow as far as the budget goes, and last each goal's places.
std::vector<Aim> list_aims(const Corners& corners, Random& random) {
  const Contract& contract = corners.formula.contract;
  const std::size_t products = std::size_t{1} * contract.lanes() * contract.max_terms();
  const std::size_t cases = products <= 1024 ? 3000 : products <= 1 << 18 ? 1200 : 400;
  const std::size_t budget = std::clamp<std::size_t>(cases * 16 / slots_of(corners.formula), 100, cases);
  std::vector<Aim> once = lanes_and_terms_alone(contract, random);
  std::vector<Aim> aims, spare, round;
  for (std::size_t index = 0; index < corners.all.size(); ++index) {
    const Corner& corner = corners.all[index];
    if (corner.condition && !is_open_goal(corner) && corner.weight < 4) continue;
    if (corner.is_extreme) aims.push_back({.index = index, .every_lane = true});
    (corner.weight == 0 ? spare : once).push_back({.index = index, .every_lane = corner.condition || corner.is_rare});
    round.insert(round.end(), corner.weight, {.index = index});
  }
  shuffle(spare, random);
  spare.resize(std::min(spare.size(), budget));
  const std::size_t first = aims.size();
  aims.insert(aims.end(), once.begin(), once.end());
  for (std::size_t left = budget - std::min(budget / 2, once.size()); left > 0 && !round.empty();) {
    shuffle(round, random);
    const std::size_t taken = std::min(left, round.size());
    aims.insert(aims.end(), round.begin(), round.begin() + static_cast<std::ptrdiff_t>(taken));
    left -= taken;
  }
  // Mixed, so that a fault at any node shows early.
  std::span mixed = std::span(aims).subspan(first);
  shuffle(mixed, random);
  aims.insert(aims.end(), spare.begin(), spare.end());
  std::ranges::copy(PlaceLister(corners).list(random), std::back_inserter(aims));
  return aims;
}

std::size_t slots_of(const Formula& formula) { return formula.terms_differ() ? formula.contract.max_terms() : 1; }

int turns_for(const Contract& contract, int terms) {
  const int per_beat = contract.terms_per_beat;
  return terms % per_beat == 0 ? per_beat : std::min(terms, 2 * per_beat);
}

bool is_shared(const Contract& contract, InputId input, Axes apart) {
  const Axes axes = contract.axes(input);
  return varies(contract.domains[input]) && (axes | apart) != axes;
}

}  // namespace bitexact
