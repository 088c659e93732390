// The generators, and with their cases the fast paths of the reference, over contracts drawn at random.
#include <set>

#include "golden/sums.hpp"
#include "tb/formula/residue.hpp"
#include "tb/formula/shorthand.hpp"
#include "tb/stimulus/spread.hpp"
#include "tb/stimulus/sweep.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

Contract any_contract(Random& random) {
  Contract contract;
  const auto any_type = [&](std::initializer_list<int> widths) {
    return Format{random.pick(widths), !random.one_in(3)};
  };
  const auto vary = [&](Key key, const Range& range) {
    if (random.one_in(3)) return;
    contract[key].set(random.one_in(4) ? Range{range.max, range.max} : range);
    contract[key].per_column = random.one_in(3);
    contract[key].held = random.one_in(4);
  };
  const auto choose = [&](Key key) {
    std::vector<int> choices(1 + random.below(3));
    for (int& choice : choices) choice = static_cast<int>(random.below(words_of(key).size()));
    contract[key].set_choices(choices);
  };
  contract.rows = random.pick({1, 2, 3, 4, 9});
  contract.cols = random.pick({1, 2, 5, 8, 13});
  contract[Key::acc].set(any_type({5, 16, 24, 31, 32, 33, 48, 61, 62, 63, 64, 96, 127, 128}));
  contract.multiplies = !random.one_in(3);
  if (contract.multiplies) {
    for (const Key key : {Key::x, Key::w}) contract[key].set(any_type({1, 4, 8, 8, 15, 16, 31, 32}));
    contract[Key::terms].set(Range{random.between(1, 2), random.pick({2, 4, 9})});
    contract.terms_per_beat = random.pick({1, 2, 4});
    vary(Key::x_zero, contract[Key::x].range);
    vary(Key::w_zero, contract[Key::w].range);
    vary(Key::bias, any_type({8, 31, 32, 62, 100}).range());
    choose(Key::acc_overflow);
    if (random.one_in(4)) return contract;
  }
  contract.set_out(any_type({1, 2, 8, 8, 16, 32, 62, 64}));
  vary(Key::multiplier, any_type({1, 8, 25, 31, 32, 64}).range());
  vary(Key::shift, {random.pick({-3, 0, 0, 20}), random.pick({20, 31, 62, 63, 64, 127, 128, 140})});
  vary(Key::zero_point, contract.out->range());
  if (random.one_in(2)) {
    vary(Key::clamp_max, contract.out->range());
    vary(Key::clamp_min, {contract.out->range().min, 0});
  }
  for (const Key key : {Key::relu, Key::recipe, Key::rounding, Key::overflow}) choose(key);
  return contract;
}

// For a design that shows only its last result.
Stimulus stimulus_of(Contract& contract) {
  contract.formula = formula_of_keys(contract);
  return {contract, {contract.out ? Result::out : Result::raw}, 1};
}

Batch random_and_solved(const Contract& contract, const Stimulus& stimulus, Random& random) {
  Batch batch(contract, host_for(contract));
  stimulus.draw(batch, {.count = 12}, random);
  std::vector<Aim> some{stimulus.aims().front()};
  while (some.size() < 16) some.push_back(random.pick(stimulus.aims()));
  stimulus.solve(some, false, random, batch);
  return batch;
}

Batch random_and_solved(Contract& contract, Random& random) {
  return random_and_solved(contract, stimulus_of(contract), random);
}

// What the formula that the keys stand for makes of one lane.
Wide by_formula(const Contract& contract, const Case& tile, int row, int col, Result result) {
  Random unused(0);
  Lane lane(*contract.formula, unused);
  lane.start(row, col);
  lane.lay_out(std::vector<std::size_t>(tile.terms(), 1));
  for (const InputId input : contract.inputs()) {
    for (int k = 0; k < (contract.is_operand(input) ? tile.terms() : 1) && input != terms_input; ++k)
      lane.fix(input, k, tile.get(contract, input, contract.position(contract.axes(input), row, col, k)));
  }
  return lane.span(contract.formula->find(result)->node).value();
}

// The lanes in which a fast path differs from the definition.
int wrong_lanes(const Batch& batch) {
  const Contract& contract = batch.contract();
  Column sums, pre_clips, outs;
  raw_sums(batch, sums);
  if (contract.out) convert_all(batch, sums, pre_clips, outs);
  int wrong = 0;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const Case tile = batch[index];
    REQUIRE_FALSE(first_misfit(contract, tile));
    for (int lane = 0; lane < contract.lanes(); ++lane) {
      const std::size_t at = index * contract.lanes() + lane;
      const int col = lane % contract.cols;
      const Wide sum = raw_sum(contract, tile, lane / contract.cols, col);
      wrong += sums[at] != sum || tile.at(Key::clamp_min, col) > tile.at(Key::clamp_max, col) ? 1 : 0;
      const bool is_sampled = lane == static_cast<int>(index) % contract.lanes();
      const auto differs = [&](Result result, const Wide& value) {
        return is_sampled && by_formula(contract, tile, lane / contract.cols, col, result) != value;
      };
      wrong += differs(Result::raw, sum) ? 1 : 0;
      if (!contract.out) continue;
      const Converted<> converted = convert(sum, conversion_of(contract, tile, col));
      wrong += pre_clips[at] != converted.pre_clip || outs[at] != converted.out ? 1 : 0;
      wrong += differs(Result::pre_clip, converted.pre_clip) || differs(Result::out, converted.out) ? 1 : 0;
    }
  }
  return wrong;
}

Contract requantizer() {
  Contract contract;
  contract.set_out(Format{8});
  contract[Key::multiplier].set(Range{1 << 30, INT32_MAX});
  contract[Key::shift].set(Range{31, 50});
  return contract;
}

}  // namespace

TEST_CASE("every case fits its contract, and every fast path and the formula equal GMP") {
  std::set<std::string_view> integers_used;
  for (int seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Contract contract = any_contract(random);
    const Batch batch = random_and_solved(contract, random);
    integers_used.insert({name_of(batch.host()), sum_integer(contract, batch.host())});
    CHECK(wrong_lanes(batch) == 0);
  }
  CHECK(integers_used == std::set<std::string_view>{"int32", "int64", "int128", "GMP"});
}

TEST_CASE("sums in host words equal GMP at every shape, length and extreme") {
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Contract contract;
    contract.multiplies = true;
    contract.rows = random.pick({4, 12});
    contract.cols = random.pick({8, 16, 24});
    const auto [x_bits, w_bits] = random.pick({std::pair(8, 8), {15, 4}, {4, 15}, {16, 4}, {4, 16}});
    contract[Key::x].set(Format{x_bits, random.one_in(2)});
    contract[Key::w].set(Format{w_bits, random.one_in(2)});
    contract[Key::x_zero].set(contract[Key::x].range);
    contract[Key::w_zero].set(contract[Key::w].range);
    contract[Key::w_zero].per_column = random.one_in(2);
    contract[Key::terms].set(Range{1, 7});
    const Batch batch = random_and_solved(contract, random);
    CHECK(wrong_lanes(batch) == 0);
  }
}

TEST_CASE("conversions of a batch equal GMP under every recipe and rounding") {
  for (int seed = 0; seed < 45; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Contract contract = requantizer();
    contract.rows = 3;
    contract.cols = random.pick({8, 11});
    contract[Key::shift].set(Range{0, 62});
    contract[Key::zero_point].set(contract.out->range());
    for (const Key key : {Key::multiplier, Key::shift, Key::zero_point}) contract[key].per_column = true;
    contract[Key::recipe].set_choices({seed % 2 == 0 ? 0 : seed % static_cast<int>(recipe_names.size())});
    contract[Key::rounding].set_choices({seed % static_cast<int>(rounding_names.size())});
    const Batch batch = random_and_solved(contract, random);
    REQUIRE(batch.host() == Host::int64);
    CHECK(wrong_lanes(batch) == 0);
  }
}

TEST_CASE("random cases have runs of short sums, which fill a stalled pipeline") {
  Contract contract;
  contract.multiplies = true;
  for (const Key key : {Key::x, Key::w}) contract[key].set(Format{8});
  contract[Key::terms].set(Range{1, 256});
  const auto longest_run = [&](Spread spread) {
    Batch batch(contract, host_for(contract));
    Random random(1);
    stimulus_of(contract).draw(batch, {.count = 2000, .spread = spread}, random);
    int run = 0, longest = 0;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      run = batch.terms(index) <= 3 ? run + 1 : 0;
      longest = std::max(longest, run);
    }
    return longest;
  };
  CHECK(longest_run(Spread::matched) >= 32);
  CHECK(longest_run(Spread::uniform) < 4);
}

TEST_CASE("closest_above equals a search") {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const int modulus = random.between(1, 300), factor = random.between(-400, 400), target = random.between(-400, 400);
    const int first = random.between(-50, 50), last = first + random.between(0, 120);
    int best = first;
    const auto excess = [&](int at) { return floor_mod(at * factor - target, modulus); };
    for (int at = first; at <= last; ++at) best = excess(at) < excess(best) ? at : best;
    REQUIRE(closest_above(factor, target, modulus, {first, last}).at == best);
  }
}

TEST_CASE("every goal has a case or a proof, also with no bias port and a constant multiplier") {
  Contract contract = requantizer();
  if (GENERATE(false, true)) {
    contract.multiplies = true;
    for (const Key key : {Key::x, Key::w}) contract[key].set(Format{8});
    contract[Key::terms].set(Range{27, 27});
    contract[Key::multiplier].set(Range{77, 77});
    contract[Key::shift].set(Range{17, 17});
  }
  Stimulus stimulus = stimulus_of(contract);
  Random random(1);
  int ties = 0;
  for (std::size_t goal = 0; goal < stimulus.goals.size(); ++goal) {
    const std::string& name = stimulus.goals[goal].name;
    INFO(name);
    const Finish& finish = stimulus.goals.finish(goal);
    CHECK(finish.witness.has_value() == finish.proof.empty());
    if (name.find("tie above") == std::string::npos) continue;
    Batch batch(contract, host_for(contract));
    const Case tile = spread(finish.witness.value(), true, nullptr, random, batch);
    const Wide product = raw_sum(contract, tile, 0, 0) * tile.at(Key::multiplier);
    CHECK(trailing_zeros(product) + 1 == tile.at(Key::shift));
    CHECK((product < 0) == (name.find("negative") != std::string::npos));
    ++ties;
  }
  CHECK(ties == 4);
}

TEST_CASE("uniform cases hit a limit, and no tie") {
  Contract contract = requantizer();
  const Stimulus stimulus = stimulus_of(contract);
  Random random(1);
  Batch batch(contract, host_for(contract));
  stimulus.draw(batch, {.count = 2000, .spread = Spread::uniform}, random);
  std::string names;
  for (const std::size_t goal : stimulus.goals.sampled_hits(batch)) names += stimulus.goals[goal].name + "\n";
  CHECK_THAT(names, ContainsSubstring("past the upper limit") && !ContainsSubstring("a tie"));
}

TEST_CASE("most random outputs are not clamped") {
  Contract contract = requantizer();
  const auto clamped_share = [&](Spread spread) {
    Random random(1);
    Batch batch(contract, host_for(contract));
    stimulus_of(contract).draw(batch, {.count = 4000, .spread = spread}, random);
    Column pre_clips, outs;
    convert_all(batch, batch.values[Key::acc], pre_clips, outs);
    int clamped = 0;
    for (std::size_t i = 0; i < batch.size(); ++i) clamped += pre_clips[i] != outs[i] ? 1 : 0;
    return clamped / 40;
  };
  CHECK(clamped_share(Spread::matched) < 33);
  CHECK(clamped_share(Spread::uniform) > 90);
}

TEST_CASE("a ReLU that may be on does not lead the windows far below it") {
  Contract contract = requantizer();
  contract[Key::shift].set(Range{0, 62});
  contract[Key::zero_point].set(contract.out->range());
  contract[Key::relu].set_choices({0, 1});
  Random random(1);
  Batch batch(contract, host_for(contract));
  stimulus_of(contract).draw(batch, {.count = 8000}, random);
  Column pre_clips, outs;
  convert_all(batch, batch.values[Key::acc], pre_clips, outs);
  int far = 0;
  for (std::size_t i = 0; i < batch.size(); ++i) far += magnitude(pre_clips[i]) > 1000 ? 1 : 0;
  CHECK(far / 80 < 25);
}

TEST_CASE("a sweep has every pair in every lane, or every input") {
  Contract contract;
  contract.set_out(Format{4});
  contract.rows = 2;
  contract.cols = 3;
  contract.multiplies = GENERATE(false, true);
  if (contract.multiplies) {
    contract[Key::x].set(Format{4, false});
    contract[Key::w].set(Range{-7, 7});
    contract[Key::terms].set(Range{1, 7});
  } else {
    contract[Key::acc].set(Format{4});
    contract[Key::shift].set(Range{0, 14});
  }
  const Stimulus stimulus = stimulus_of(contract);
  const Sweep sweep(contract, false);
  Random random(1);
  Batch batch(contract, host_for(contract));
  std::set<std::array<Wide, 3>> seen;
  for (std::uint64_t first = 0; first < sweep.cases(); first += 5) {
    sweep.draw(stimulus, first, std::min<std::uint64_t>(5, sweep.cases() - first), random, batch);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      const Case tile = batch[index];
      for (int lane = 0; lane < 6; ++lane) {
        if (!contract.multiplies) seen.insert({lane, tile.values[Key::acc][lane], tile.at(Key::shift)});
        for (int k = 0; contract.multiplies && k < tile.terms(); ++k)
          seen.insert({lane, tile.x[k * 2 + lane / 3], tile.w[k * 3 + lane % 3]});
      }
    }
  }
  CHECK(seen.size() == std::size_t{6} * 16 * 15);
}

}  // namespace bitexact
