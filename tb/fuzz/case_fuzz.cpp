// Fuzzes saved cases. What is accepted must fit the contract, and be the same after it is saved and read again.
#include "tb/fuzz/fuzz.hpp"
#include "tb/run/case_file.hpp"

namespace bitexact {
namespace {

Contract contract_of(bool multiplies) {
  Contract contract;
  contract.cols = 2;
  contract.multiplies = multiplies;
  contract.set_out({.bits = 8});
  contract[Key::acc].set(Format{.bits = 32});
  contract[Key::shift].set(Range{0, 31});
  contract[Key::shift].per_column = true;
  contract[Key::rounding].set_choices({0, 4, 8});
  if (multiplies) {
    for (const Key key : {Key::x, Key::w, Key::bias}) contract[key].set(Format{.bits = 8});
    contract[Key::terms].set(Range{1, 4});
  }
  return contract;
}

}  // namespace

void read_fuzzed(std::string_view text) {
  const Contract contract = contract_of(text.find("\"acc\"") == std::string_view::npos);
  const Scenario scenario = read_scenario(parse_json(text, "case.json"), contract);
  const Scenario again = read_scenario(scenario_value(contract, scenario), contract);
  for (std::size_t i = 0; i < scenario.segments.size(); ++i) {
    insist(scenario.segments[i].cases == again.segments.at(i).cases, "a case survives being saved");
    for (const Case& tile : scenario.segments[i].cases) {
      const Converted<> result = convert(raw_sum(contract, tile, 0, 1), conversion_of(contract, tile, 1));
      insist(contract.out->range().contains(result.out), "an accepted case converts");
    }
  }
}

}  // namespace bitexact
