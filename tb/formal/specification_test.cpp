#include "tb/formal/specification.hpp"

#include <numeric>

#include "tb/formal/merge.hpp"
#include "tb/formula/shorthand.hpp"
#include "tb/logic/sat.hpp"
#include "tb/support/random.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact::formal {
namespace {

Contract any_contract(Random& random) {
  const auto type = [&](int most_bits) { return Format{random.between(2, most_bits), !random.one_in(4)}; };
  Contract contract;
  contract.set_out(type(20));
  contract[Key::acc].set(type(48));
  contract[Key::multiplier].set(type(32));
  if (random.one_in(3)) contract[Key::multiplier].set(Range{random.between(-5000, 100), random.between(100, 1 << 30)});
  const int least_shift = random.between(-6, 40);
  contract[Key::shift].set(Range{least_shift, least_shift + random.between(0, 40)});
  for (const Key key : {Key::zero_point, Key::clamp_min, Key::clamp_max}) {
    if (!random.one_in(3)) contract[key].set(*contract.out);
  }
  for (const Key key : {Key::relu, Key::recipe, Key::rounding, Key::overflow}) {
    std::vector<int> choices(words_of(key).size());
    std::iota(choices.begin(), choices.end(), 0);
    contract[key].set_choices(random.one_in(2) ? choices : std::vector{random.pick(choices), random.pick(choices)});
  }
  contract.formula = formula_of_keys(contract);
  return contract;
}

TEST_CASE("the specification agrees with the golden reference") {
  Random random(1);
  int ties = 0, saturated = 0, in_range = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const Contract contract = any_contract(random);
    Logic logic;
    const AnyCase any(logic, contract);
    FormulaCircuit lane = any.lane(logic, contract, 0, 0);
    const Word pre_clip = lane.word(contract.formula->find(Result::pre_clip)->node);
    const Word out = lane.word(contract.formula->find(Result::out)->node);
    Word all = pre_clip;
    all.insert(all.end(), out.begin(), out.end());
    Simulation drawing(logic, all), simulation(logic, all);
    for (int round = 0; round < 60; ++round) {
      run_random_round(drawing, trial * 60 + round);
      const Assignment assignment = drawing.assignment(0);
      const Case tile = any.under(logic, contract, assignment);
      REQUIRE_FALSE(first_misfit(contract, tile));
      REQUIRE(tile.at(Key::clamp_min) <= tile.at(Key::clamp_max));
      const Conversion<> how = conversion_of(contract, tile, 0);
      const Converted<> expected = convert(tile.at(Key::acc), how);
      simulation.run(assignment);
      INFO("trial " << trial << ", round " << round);
      REQUIRE(simulation.value(pre_clip) == expected.pre_clip);
      REQUIRE(simulation.value(out) == expected.out);
      const Wide product = tile.at(Key::acc) * how.multiplier;
      ties += product != 0 && trailing_zeros(product) == how.shift - 1 ? 1 : 0;
      ++(expected.saturated() ? saturated : in_range);
    }
  }
  CHECK(ties > 30);
  CHECK(std::min(saturated, in_range) > 1000);
}

TEST_CASE("the specification rounds every small value as the golden reference does") {
  Contract contract;
  contract.set_out({8});
  contract[Key::acc].set(Format{5});
  contract[Key::shift].set(Range{-1, 6});
  contract[Key::rounding].set_choices({0, 1, 2, 3, 4, 5, 6, 7, 8});
  contract.formula = formula_of_keys(contract);
  Logic logic;
  const AnyCase any(logic, contract);
  const Word pre_clip = any.lane(logic, contract, 0, 0).word(contract.formula->find(Result::pre_clip)->node);
  const Word variables = logic.support(pre_clip);
  std::set<std::tuple<Wide, Wide, Wide>> seen;
  for (std::size_t bits = 0; bits >> variables.size() == 0; ++bits) {
    Assignment assignment;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if ((bits >> i & 1) != 0) assignment.insert(logic.node(variables[i]).a);
    }
    const Case tile = any.under(logic, contract, assignment);
    seen.emplace(tile.at(Key::acc), tile.at(Key::shift), tile.at(Key::rounding));
    REQUIRE(value_of(logic, pre_clip, assignment) == rescale(tile.at(Key::acc), conversion_of(contract, tile, 0)));
  }
  CHECK(seen.size() == 32 * 8 * 9);
}

TEST_CASE("a case of variables stands for every case of the contract, and for no other") {
  Contract contract;
  contract.set_out({3});
  contract[Key::clamp_min].set(Range{-4, 1});
  contract[Key::clamp_max].set(Range{-1, 3});
  Logic logic;
  const AnyCase any(logic, contract);
  Word bits = resized(any.at(input_of(Key::clamp_min), 0), 4);
  for (const Bit bit : resized(any.at(input_of(Key::clamp_max), 0), 4)) bits.push_back(bit);
  // Of 6 * 5 pairs, three cross.
  CHECK(all_values(logic, bits, 100, Deadline(600)).value().size() == 27);
}

}  // namespace
}  // namespace bitexact::formal
