#include "tb/explain/probes.hpp"

#include "tb/run/episode.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_values = 3'000'000;  // Operands and results, over all cases.
constexpr std::size_t most_solved = 3000, most_random = 400, most_variations = 200, most_failing = 64;
constexpr std::size_t most_repeated = 8, repeats = 4;

std::size_t values_in(const Contract& contract, std::size_t terms) {
  return terms * (contract.rows + contract.cols) + 4 * std::size_t{1} * contract.lanes();
}

// The case with one input drawn anew, or nudged: this shows which of its values matter.
Case variation_of(const Case& original, const Case& donor, const Contract& contract, Random& random) {
  std::vector<InputId> inputs = contract.inputs();
  std::erase_if(inputs, [&](InputId input) {
    const Domain& domain = contract.domains[input];
    return input == terms_input || domain.constant() || !domain.fixed.empty();
  });
  if (inputs.empty()) return original;
  const InputId input = random.pick(inputs);
  const Range& range = contract.domains[input].range;
  const auto pair = contract.ordered_pair();
  Case tile = original;
  if (contract.is_operand(input)) {
    tile.set(contract, input, random.below(tile.count(contract, input)), corner_of(range, random));
  } else if (pair && (input == pair->first || input == pair->second)) {
    for (const InputId end : {pair->first, pair->second}) tile.values[end] = donor.values[end];
  } else if (!contract.domains[input].choices.empty() || random.one_in(2)) {
    tile.values[input] = donor.values[input];
  } else {
    const Wide nudge = power_of_two(static_cast<int>(random.below(bit_length(range.count())))) * random.pick({-1, 1});
    for (Wide& value : tile.values[input]) value = range.nearest(value + nudge);
  }
  return misfit_input(contract, tile) ? original : tile;
}

}  // namespace

std::vector<Case> revealing_cases(const Design& design, const std::vector<Case>& failing, std::uint64_t seed) {
  Random random(seed, 0xe71d);
  const Contract& contract = design.contract;
  const bool one_configuration = design.binding.free_running();
  const auto room_for = [&](std::size_t terms) {
    return std::max<std::size_t>(most_values / 4 / values_in(contract, terms), 4);
  };
  const std::shared_ptr<const Stimulus> stimulus = stimulus_for(design, seed);
  std::vector<Aim> aims = stimulus->aims();
  const std::size_t solved =
      std::min(most_solved, 3 * room_for(std::min(contract.max_terms(), 24 + contract.max_terms() / 8)));
  std::erase_if(aims, [&, total = aims.size()](const Aim& aim) {
    return !(aim.kind == Aim::Kind::corner && stimulus->corners.all[aim.index].is_extreme) &&
           random.below(total) >= solved;
  });

  Batch batch(contract, host_for(design));
  stimulus->draw(
      batch, {.count = std::min(most_random, room_for(contract.max_terms())), .one_configuration = one_configuration},
      random);
  const std::size_t drawn = batch.size();
  stimulus->solve(aims, one_configuration, random, batch);
  std::vector<Case> cases(failing.begin(),
                          failing.begin() + static_cast<std::ptrdiff_t>(std::min(failing.size(), most_failing)));
  // The failing cases come again among other neighbours. If they were wrong only once, and with no case before them,
  // any hypothesis about the case before would fit.
  const std::vector<Case> again(cases.size() <= most_repeated ? cases : std::vector<Case>());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    cases.push_back(batch[index]);
    if (index < repeats) cases.insert(cases.end(), again.begin(), again.end());
  }
  for (std::size_t count = 0; count < std::min(most_variations, drawn) && !failing.empty(); ++count) {
    cases.push_back(variation_of(random.pick(failing), batch[count], contract, random));
  }
  return cases;
}

Segment random_segment(const Design& design, std::uint64_t seed) {
  constexpr std::size_t count = 24;
  Batch batch(design.contract, host_for(design));
  Random random(seed);
  const std::size_t history = design.contract.formula->has_history() ? design.contract.max_terms() : 0;
  stimulus_for(design, seed)->draw(batch, {.count = count + history, .one_configuration = true}, random);
  Segment segment;
  for (std::size_t index = 0; index < batch.size(); ++index) segment.cases.push_back(batch[index]);
  return segment;
}

std::optional<Segment> first_failure(const Design& design, const ModelInterface& model, std::uint64_t seed,
                                     std::optional<int> stalls) {
  constexpr std::uint64_t most_random_cases = 4000;
  const RunOptions options{
      .seed = seed,
      .cases = std::clamp<std::uint64_t>(most_values / values_in(design.contract, design.contract.max_terms()), 8,
                                         most_random_cases),
      .stalls = stalls};
  Plan plan(design, options);
  EpisodeRunner runner(design, model);
  for (const Phase phase : {Phase::directed, Phase::random}) {
    for (std::size_t index = 0;; ++index) {
      const Episode episode = plan.episode(phase, index);
      if (episode.parts.empty()) break;
      if (episode.parts.front().source == Part::Source::sweep) continue;
      const auto failure = runner.run(plan, episode, true).failure;
      if (!failure) continue;
      const Part& part = episode.parts[failure->part];
      if (failure->fault || design.contract.formula->has_history()) return plan.segment(part);
      return Segment{.cases = {plan.draw(part)[failure->index]}};
    }
  }
  return std::nullopt;
}

}  // namespace bitexact
