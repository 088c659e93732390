// Fuzzes the text of a formula. What is accepted must have values within the spans that it claims.
#include "tb/formula/lane.hpp"
#include "tb/formula/parser.hpp"
#include "tb/fuzz/fuzz.hpp"

namespace bitexact {
namespace {

Contract inputs_of_every_kind() {
  Contract contract;
  contract.cols = 2;
  contract[Key::terms].set(Range{2, 4});
  const auto add = [&](const char* name, const Range& range, Axes axes) -> Domain& {
    Domain& domain = contract.domains.emplace_back();
    domain.name = name;
    domain.axes = axes;
    domain.set(range);
    return domain;
  };
  add("a", {-128, 127}, {.col = true});
  add("n", {1, 40}, {});
  add("x", {0, 255}, {.k = true}).sorted = true;
  add("w", {-3, 5}, {.k = true}).fixed = {1, -3, 5, 0};
  add("t", {-7, 9}, {}).fixed = {5, -7, 9};
  return contract;
}

}  // namespace

void read_fuzzed(std::string_view text) {
  try {
    const Formula formula = parse_formula(text, inputs_of_every_kind(), [](const std::string&) { return Wide{8}; });
    Random random(text.size());
    Lane lane(formula, random);
    lane.start(0, 0);
    lane.complete();
    for (NodeId id = 0; id < formula.nodes.size(); ++id)
      insist(lane.span(id).constant() && formula[id].span.contains(lane.span(id).value()),
             "a value is within its span");
  } catch (const FormulaError& error) {
    insist(error.offset <= text.size(), "an error points into the text");
  }
}

}  // namespace bitexact
