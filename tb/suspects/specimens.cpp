#include "tb/suspects/specimens.hpp"

#include <set>

#include "tb/run/plan.hpp"
#include "tb/suspects/landmarks.hpp"

namespace bitexact {
namespace {

constexpr std::size_t least_pooled = 16, most_pooled = 400, most_chosen = 48;
constexpr std::size_t pooled_terms_of_design = 4'000'000;  // The pool's cases times the design's size.
constexpr int usual_terms = 12;

std::vector<Case> pool_of_cases(const Design& design, std::size_t count, std::uint64_t seed) {
  const Contract& contract = design.contract;
  const bool one_configuration = design.binding.free_running();
  const Range lengths{contract.terms().min, contract.terms().nearest(usual_terms)};
  const std::shared_ptr<const Stimulus> stimulus = stimulus_for(design, seed);
  Random random(seed, 0x5bec);
  Batch batch(contract, host_for(design));
  stimulus->draw(batch,
                 {.count = std::max(count / 2, least_pooled), .one_configuration = one_configuration, .terms = lengths},
                 random);
  std::vector<Aim> aims = stimulus->aims();
  std::erase_if(aims, [&, total = aims.size()](const Aim&) { return random.below(total) >= count - batch.size(); });
  stimulus->solve(aims, one_configuration, random, batch);
  std::vector<Case> cases;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (batch.terms(index) <= 4 * lengths.max) cases.push_back(batch[index]);
  }
  return cases;
}

// Candidates for each landmark are found in the first case, so that should tell as many of them apart as it can.
void put_most_distinct_first(const Design& design, const Mismatch& lane, std::vector<Case>& cases) {
  const Formula& formula = *design.contract.formula;
  const std::vector<NodeId> cone = formula.cone({formula.find(lane.result)->node});
  const std::vector<Landmark> landmarks = landmarks_of(formula, cone);
  Batch batch(design.contract, host_for(design));
  std::vector<std::size_t> counts;
  for (const Case& tile : cases) {
    batch.push_back(tile);
    const LaneValues values(batch, counts.size(), lane.row, lane.col, cone);
    std::set<Int128> distinct{0};
    for (const Landmark& landmark : landmarks) distinct.insert(landmark.value_in(formula, values).value_or(0));
    counts.push_back(distinct.size());
  }
  std::swap(cases.front(), cases[std::ranges::max_element(counts) - counts.begin()]);
}

}  // namespace

std::size_t position_of(const Contract& contract, const Mismatch& lane, std::size_t index) {
  const Axes axes = contract.formula->find(lane.result)->axes;
  return index * contract.width(axes) + contract.position(axes, lane.row, lane.col);
}

Specimens choose_specimens(const Design& design, Player& player, const Scenario& scenario, const Outcome& outcome,
                           std::size_t size, std::uint64_t seed) {
  const std::size_t count = std::clamp(pooled_terms_of_design / (size + 1), least_pooled, most_pooled);
  Specimens specimens{.pool = pool_of_cases(design, count, seed)};
  const auto take = [&](std::size_t from, std::size_t most) {
    const auto first = specimens.pool.begin() + static_cast<std::ptrdiff_t>(from);
    specimens.chosen.assign(first, first + static_cast<std::ptrdiff_t>(std::min(most, specimens.pool.size() - from)));
  };
  take(0, most_chosen);
  player.bench.power_up(scenario.power_up);
  if (!outcome.mismatch || player.play({.cases = specimens.pool}, false).fault) return specimens;

  const Mismatch& lane = *outcome.mismatch;
  std::vector<std::size_t> wrong, right;
  for (std::size_t index = 0; index < specimens.pool.size(); ++index) {
    const std::size_t at = position_of(design.contract, lane, index);
    (player.observed[lane.result][at] == player.checker.expected()[lane.result][at] ? right : wrong).push_back(index);
  }
  if (design.binding.free_running() || design.contract.formula->has_history()) {
    const std::size_t lead = design.contract.max_terms() + most_chosen / 2;
    if (!wrong.empty()) take(wrong.front() - std::min(wrong.front(), lead), lead + most_chosen / 2);
    return specimens;
  }
  specimens.chosen = {scenario.segments[outcome.segment].cases.at(lane.index)};
  for (std::size_t i = 0; specimens.chosen.size() < most_chosen && i < specimens.pool.size(); ++i) {
    for (const auto* kind : {&wrong, &right}) {
      if (i < kind->size()) specimens.chosen.push_back(specimens.pool[(*kind)[i]]);
    }
  }
  put_most_distinct_first(design, lane, specimens.chosen);
  return specimens;
}

}  // namespace bitexact
