// Goals of formulas that a SAT solver alone does not settle, and the truth of what bisection rules out.
#include "tb/stimulus/goals.hpp"

#include <set>

#include "tb/formula/bisect.hpp"
#include "tb/formula/divisors.hpp"
#include "tb/formula/parser.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

Formula formula_of_wide_inputs(const std::string& text) {
  Contract contract;
  contract[Key::terms].set(Range{1, 100});
  const auto add = [&](const char* name, const Range& range) -> Domain& {
    Domain& domain = contract.domains.emplace_back();
    domain.name = name;
    domain.set(range);
    return domain;
  };
  for (const char* name : {"a", "b"}) add(name, Format{24}.range());
  for (const char* name : {"f", "g"}) add(name, {0, 65535});
  add("z", {0, 255});
  add("v", Format{32}.range());
  add("d", {1, INT32_MAX});
  add("x", {0, 255}).axes.k = true;
  return parse_formula(text, contract);
}

const std::vector<std::string> hard_formulas{
    "out = saturate(a + round((b - a) * f, 16, half_up), int24)",
    "out = saturate(divide(v << 16, d, half_even), int32)",
    "out = saturate(divide(sum(x), terms, half_away), uint8)",
    "p = saturate(round(v * d, 24, half_away), int32)\nout = saturate(round(p * p, 24, half_away), int32)",
    R"(n = saturate(round(a * f, 20, half_up), int16)
out = saturate(round(g * clamp(n, -4096, 4095), 20, half_away), int8))",
    "out = saturate(v < 0 ? round(v * d, 50, half_up) : round(v * f, 35, half_up), int8)",
};

TEST_CASE("every goal of a formula with dependent or nested products has a case or a proof") {
  const std::string text = GENERATE(from_range(hard_formulas));
  const Corners corners(formula_of_wide_inputs(text), {Result::out});
  Goals goals(corners, 1);
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    INFO(text << "\n" << goals[goal].name);
    const Finish& finish = goals.finish(goal);
    CHECK(finish.witness.has_value() == finish.proof.empty());
  }
}

TEST_CASE("bisection never rules out a value that some case gives") {
  const std::string text = GENERATE(from_range(hard_formulas), "out = a - divide((a - b) * z, 255, ceil)",
                                    "out = sum(x * z) - max(x - z) * terms + x[0]", "out = a * f + b * (65535 - f)",
                                    "out = sum(x * (min(x * z, f) * x))");
  Formula formula = formula_of_wide_inputs(text);
  const std::size_t own_nodes = formula.nodes.size();
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Expr node{&formula, random.below(own_nodes)};
    Wide value;
    {
      Lane lane(formula, random);
      lane.start(0, 0);
      value = lane.steer(node.id, 0, Want::exactly(corner_of(node.range(), random)));
    }
    const NodeId condition = node.is(value).id;
    Lane lane(formula, random);
    INFO(text << "\n" << node.node().text << " is " << value);
    CHECK(bisect(lane, 0, 0, condition, 3000).answer != formal::Answer::impossible);
  }
}

Formula formula_of_terms(const std::string& text, const Range& terms, const Range& values) {
  Contract contract;
  contract[Key::terms].set(terms);
  Domain& x = contract.domains.emplace_back();
  x.name = "x";
  x.axes.k = true;
  x.set(values);
  return parse_formula(text, contract);
}

TEST_CASE("a variance is proved to stay above 0, and under a limit just above its greatest value") {
  const std::string text =
      GENERATE("out = saturate(round(16 * sum(x * x) - sum(x) * sum(x), 8, half_up), uint14)",
               "s = sum(x)\nout = saturate(round(sum(x * x) - divide(s * s, terms, half_up), 4, floor), uint14)",
               "d = x - round(sum(x), 4, half_up)\nout = saturate(round(sum(d * d), 4, half_up), uint14)");
  const Corners corners(formula_of_terms(text, only(16), Format{8}.range()), {Result::out});
  Goals goals(corners, 1);
  int past_a_limit = 0;
  for (std::size_t goal = 0; goal < goals.size(); ++goal) {
    INFO(text << "\n" << goals[goal].name);
    const Finish& finish = goals.finish(goal);
    CHECK(finish.witness.has_value() == finish.proof.empty());
    if (goals[goal].name.find("past the") != std::string::npos && !finish.proof.empty()) ++past_a_limit;
  }
  CHECK(past_a_limit == 2);
}

// Of the last line, over every case of one to three terms from -3 to 4.
std::set<Wide> every_value_of(const Formula& formula) {
  Random unused(0);
  Lane lane(formula, unused);
  std::set<Wide> values;
  for (std::size_t terms = 1; terms <= 3; ++terms) {
    for (int digits = 0; digits < 1 << (3 * terms); ++digits) {
      lane.start(0, 0);
      lane.lay_out(terms);
      for (std::size_t k = 0; k < terms; ++k) lane.fix(first_named_input, k, (digits >> (3 * k)) % 8 - 3);
      values.insert(lane.span(formula.lines.back().node).value());
    }
  }
  return values;
}

TEST_CASE("bounds from convexity rule out no value that a case gives") {
  const std::string text = GENERATE(
      "terms * sum(x * x) - sum(x) * sum(x)", "2 * sum(x * x) - sum(x) * sum(x)",
      "sum(x * x) - round(sum(x) * sum(x), 1, ceil)", "sum(x * x) - divide(sum(x) * sum(x), 3, ceil)",
      "sum((3 * x - sum(x)) * (3 * x - sum(x)))", "sum(abs(x - divide(sum(x), terms, floor)))",
      "sum(abs(x * x - 4)) - 3 * sum(x)", "sum(abs(abs(x) - 2)) + sum(x)", "sum(x * x) * 2 - sum(2 * x) * max(x)");
  Formula formula = formula_of_terms("out = " + text, {1, 3}, {-3, 4});
  const Expr out{.formula = &formula, .id = formula.lines.back().node};
  Random random(1);
  for (const Wide& value : every_value_of(formula)) {
    const NodeId condition = out.is(value).id;
    Lane lane(formula, random);
    INFO(text << " is " << value);
    CHECK(bisect(lane, 0, 0, condition, 100000).answer != formal::Answer::impossible);
  }
}

TEST_CASE("a product of two large primes is split") {
  Random random(1);
  CHECK(divisor_within(Wide{999983} * 2147483647 * 6, {1000000, 2000000}, random) == Wide{1999966});
  CHECK_FALSE(divisor_within(Wide{999983} * 2147483647, {2, 999982}, random));
}

}  // namespace
}  // namespace bitexact
