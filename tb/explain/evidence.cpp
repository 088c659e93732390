#include "tb/explain/evidence.hpp"

#include "tb/run/episode.hpp"

namespace bitexact {
namespace {

constexpr std::size_t most_values = 3'000'000;  // Operands and results, over all cases.
constexpr std::size_t most_solved = 3000, most_random = 400, most_variations = 200, most_suspects = 64;
constexpr std::size_t most_repeated = 8, repeats = 4;
constexpr std::size_t most_wrong_samples = 1500, most_right_samples = 4000;

std::size_t values_in(const Contract& contract, std::size_t terms) {
  return terms * (contract.rows + contract.cols) + 4 * std::size_t{1} * contract.lanes();
}

// The suspect with one key drawn anew, or nudged: this shows which of its values matter.
Case variation_of(Case tile, const Case& donor, const Contract& contract, Random& random) {
  std::vector<Key> keys;
  for (const Key key : all_keys) {
    const bool applies = key > Key::acc ? key != Key::terms : contract.multiplies == (key != Key::acc);
    if (applies && !contract[key].constant()) keys.push_back(key);
  }
  if (keys.empty()) return tile;
  const Key key = random.pick(keys);
  const Range& range = contract[key].range;
  if (key == Key::x || key == Key::w) {
    std::vector<std::int64_t>& operands = key == Key::x ? tile.x : tile.w;
    operands[random.below(operands.size())] = static_cast<std::int64_t>(corner_of(range, random));
  } else if (key == Key::clamp_min || key == Key::clamp_max) {
    for (const Key clamp : {Key::clamp_min, Key::clamp_max}) tile.values[clamp] = donor.values[clamp];
  } else if (is_choice(key) || random.one_in(2)) {
    tile.values[key] = donor.values[key];
  } else {
    const Wide nudge = power_of_two(static_cast<int>(random.below(bit_length(range.count())))) * random.pick({-1, 1});
    for (Wide& value : tile.values[key]) value = range.nearest(value + nudge);
  }
  return tile;
}

std::vector<Case> telling_cases(const Design& design, const std::vector<Case>& suspects, std::uint64_t seed,
                                Random& random) {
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
  std::vector<Case> cases(suspects.begin(),
                          suspects.begin() + static_cast<std::ptrdiff_t>(std::min(suspects.size(), most_suspects)));
  // The suspects come again among other neighbours. If they were wrong only once, and with no case before them, any
  // hypothesis about the case before would fit.
  const std::vector<Case> again(cases.size() <= most_repeated ? cases : std::vector<Case>());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    cases.push_back(batch[index]);
    if (index < repeats) cases.insert(cases.end(), again.begin(), again.end());
  }
  for (std::size_t count = 0; count < std::min(most_variations, drawn) && !suspects.empty(); ++count) {
    cases.push_back(variation_of(random.pick(suspects), batch[count], contract, random));
  }
  return cases;
}

}  // namespace

std::unique_ptr<Evidence> Evidence::gather(const Design& design, const ModelInterface& model,
                                           const std::vector<Case>& suspects, std::uint64_t seed) {
  Random random(seed, 0xe71d);
  Segment segment{telling_cases(design, suspects, seed, random)};
  Player player(design, model);
  player.bench.power_up(0);
  if (player.play(segment, false).fault) return nullptr;
  player.checker.expect_saturated();
  auto evidence = std::make_unique<Evidence>(design);
  evidence->cases = std::move(segment.cases);
  evidence->observed = player.observed;
  evidence->expected = player.checker.expected();
  evidence->tally = player.tally;
  evidence->take_samples(random);
  return evidence;
}

void Evidence::take_samples(Random& random) {
  const std::size_t total = cases.size() * contract.lanes();
  std::vector<std::uint8_t> wrong(total);  // 1 for the raw sum, 2 for an output.
  for (const Result result : all_results) {
    if (!observed.has(result)) continue;
    with_host(observed[result].host(), [&]<class T>() {
      const std::vector<T>&got = observed[result].as<T>(), &wanted = expected[result].as<T>();
      for (std::size_t i = 0; i < total; ++i) wrong[i] |= got[i] == wanted[i] ? 0 : result == Result::raw ? 1 : 2;
    });
  }
  const auto right = static_cast<std::size_t>(std::ranges::count(wrong, 0));
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < total; ++i) {
    if (wrong[i] != 0 ? random.below(total - right) < most_wrong_samples : random.below(right) < most_right_samples)
      chosen.push_back(i);
  }
  // Mixed, so that a hypothesis that does not fit meets its counterexample early.
  for (std::size_t i = chosen.size(); i > 1; --i) std::swap(chosen[i - 1], chosen[random.below(i)]);
  std::ranges::stable_partition(chosen, [&](std::size_t i) { return wrong[i] != 0; });
  samples.reserve(chosen.size());
  for (const std::size_t i : chosen) {
    const auto lane = static_cast<int>(i % contract.lanes());
    Sample& sample = samples.emplace_back(
        Sample{i / contract.lanes(), lane / contract.cols, lane % contract.cols, &cases[i / contract.lanes()]});
    if (contract.multiplies) sample.operands = operands(sample.index, sample.row, sample.col);
    if (contract.out) sample.how = conversion_of(contract, *sample.tile, sample.col);
    for (const Result result : all_results) {
      if (observed.has(result)) sample.seen[static_cast<int>(result)] = observed[result][i];
    }
    sample.sum = expected[Result::raw][i];
    sample.acc = sample.observed(Result::raw).value_or(sample.sum);
    sample.wrong_raw = (wrong[i] & 1) != 0;
    sample.wrong_output = (wrong[i] & 2) != 0;
  }
}

Operands Evidence::operands(std::size_t index, int row, int col) const {
  const Case& tile = cases[index];
  Operands lane{{},
                {},
                static_cast<Int128>(tile.at(Key::x_zero, col)),
                static_cast<Int128>(tile.at(Key::w_zero, col)),
                tile.at(Key::bias, col)};
  for (int k = 0, terms = tile.terms(); k < terms; ++k) {
    lane.x.push_back(tile.x[k * contract.rows + row]);
    lane.w.push_back(tile.w[k * contract.cols + col]);
  }
  return lane;
}

bool Evidence::shows(const Sample& sample, Result result, const Wide& value) const {
  const std::optional<Wide>& seen = sample.observed(result);
  if (!seen || *seen == value) return true;
  // A port shows only the low bits of a value that it is too narrow for.
  return trailing_zeros(*seen - value) >= design.binding.find(result)->width;
}

bool Evidence::shows(const Sample& sample, const Converted<>& converted) const {
  return shows(sample, Result::out, converted.out) && shows(sample, Result::pre_clip, converted.pre_clip) &&
         shows(sample, Result::saturated, converted.saturated() ? 1 : 0);
}

bool Evidence::shows_sum(const Sample& sample, const Wide& sum) const {
  return sees_raw() ? shows(sample, Result::raw, sum) : shows(sample, convert(sum, sample.how));
}

std::optional<Segment> first_failure(const Design& design, const ModelInterface& model, std::uint64_t seed) {
  constexpr std::uint64_t most_random_cases = 4000;
  const RunOptions options{
      .seed = seed,
      .cases = std::clamp<std::uint64_t>(most_values / values_in(design.contract, design.contract.max_terms()), 8,
                                         most_random_cases)};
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
      return failure->fault || design.contract.formula->has_history() ? plan.segment(part)
                                                                      : Segment{{plan.draw(part)[failure->index]}};
    }
  }
  return std::nullopt;
}

}  // namespace bitexact
