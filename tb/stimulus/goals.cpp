#include "tb/stimulus/goals.hpp"

#include "tb/formula/satisfy.hpp"

namespace bitexact {
namespace {

// Steering finds most cases and the solver most proofs, so they take turns, with more effort each time.
struct Effort {
  int attempts, conflicts;
};
constexpr std::array<Effort, 3> efforts{{{.attempts = 48, .conflicts = 300},
                                         {.attempts = 300, .conflicts = 5000},
                                         {.attempts = 3000, .conflicts = 100000}}};
// Once so many goals are missed the run is inconclusive anyway, and the others get no more than the middle effort.
constexpr int most_given_up = 2;

}  // namespace

Goals::Goals(const Corners& corners, std::uint64_t seed) : corners_(corners), seed_(seed) {
  for (const Corner& corner : corners.all) {
    if (corner.condition) goals_.push_back(&corner);
  }
}

std::optional<std::size_t> Goals::number_of(const Corner& corner) const {
  if (!corner.condition) return std::nullopt;
  return std::ranges::lower_bound(goals_, &corner) - goals_.begin();
}

std::string Goals::plain_proof(std::size_t goal) const {
  return goals_[goal]->condition->range() == only(0) ? "the ranges of the formula rule it out" : "";
}

const Finish& Goals::finish(std::size_t goal) {
  const auto [entry, is_new] = finished_.try_emplace(goal, Finish{.proof = plain_proof(goal)});
  Finish& finish = entry->second;
  if (!is_new || !finish.proof.empty()) return finish;
  const Corner& corner = *goals_[goal];
  Random random(seed_, ~goal);
  Lane lane(corners_.formula, random);
  for (const Effort& effort : std::span(efforts).first(efforts.size() - (given_up_ < most_given_up ? 0 : 1))) {
    for (int attempt = 0; attempt < effort.attempts; ++attempt) {
      lane.start_anywhere();
      lane.is_thorough = attempt % 4 == 3;
      lane.follow(corners_.route_to(corner, random));
      lane.complete();
      if (!lane.holds(corner.condition->id)) continue;
      finish.witness = lane.solution();
      return finish;
    }
    Satisfied found = satisfy(lane, corner.condition->id, effort.conflicts);
    if (found.answer == formal::Answer::possible) finish.witness = std::move(found.solution);
    if (found.answer == formal::Answer::impossible)
      finish.proof = "the solver proves that no case gives it and shows it in a result";
    if (found.answer != formal::Answer::unknown) return finish;
  }
  ++given_up_;
  return finish;
}

std::vector<std::size_t> Goals::sampled_hits(const Batch& batch) const {
  // The work is counted in conditions that are looked at. A long sum is added up whole, but few of its terms are.
  constexpr std::size_t most_work = 20000, work_of_a_term = 4, most_terms_seen = 16;
  const Formula& formula = corners_.formula;
  const Contract& contract = formula.contract;
  Random random(seed_);
  Lane lane(formula, random);
  std::vector<bool> hit(size());
  for (std::size_t index = 0, work = 0; index < batch.size() && work < most_work; ++index) {
    const auto terms = static_cast<std::size_t>(batch.terms(index));
    if (formula.has_history() && index + 1 < terms) continue;
    const int row = static_cast<int>(index % contract.rows);
    const int col = static_cast<int>(index / contract.rows % contract.cols);
    lane.start(row, col);
    lane.lay_out(std::vector<std::size_t>(terms, 1));
    for (const InputId input : contract.inputs()) {
      for (std::size_t k = 0; k < (lane.has_slots(input) ? terms : 1) && input != terms_input; ++k) {
        const std::size_t position = contract.position(contract.axes(input), row, col, k);
        lane.fix(input, k, batch.get(input, formula.recalls(input) ? index - k : index, position));
      }
    }
    for (std::size_t goal = 0; goal < size(); ++goal) {
      const Expr& condition = *goals_[goal]->condition;
      const std::size_t seen = condition.node().axes.k ? std::min(terms, most_terms_seen) : 1;
      for (std::size_t k = 0; k < seen && !hit[goal]; ++k, ++work) hit[goal] = lane.span(condition.id, k).value() != 0;
    }
    work += terms * work_of_a_term;
  }
  std::vector<std::size_t> found;
  for (std::size_t goal = 0; goal < size(); ++goal) {
    if (hit[goal]) found.push_back(goal);
  }
  return found;
}

}  // namespace bitexact
