// The language: values worked by hand, spans, refusals, and the circuit beside the operators.
#include "tb/formula/circuit.hpp"
#include "tb/formula/parser.hpp"
#include "tb/formula/satisfy.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// a and b are int8, n is 1 to 5, x has 2 to 3 terms of int4, and t is the table 5, -7, 9.
Contract some_inputs() {
  Contract contract;
  contract[Key::terms].set(Range{2, 3});
  const auto add = [&](const char* name, const Range& range) -> Domain& {
    Domain& domain = contract.domains.emplace_back();
    domain.name = name;
    domain.set(range);
    return domain;
  };
  add("a", {-128, 127});
  add("b", {-128, 127});
  add("n", {1, 5});
  add("x", {-8, 7}).axes.k = true;
  add("t", {-7, 9}).fixed = {5, -7, 9};
  return contract;
}

Formula parsed(const std::string& text) {
  return parse_formula(text, some_inputs(),
                       [](const std::string& name) { return name == "W" ? std::optional<Wide>(4) : std::nullopt; });
}

TEST_CASE("each operator gives the value worked by hand, and so does its circuit everywhere") {
  // With a = -10, b = 3, n = 4 and x = 7, -8, 2.
  const auto [text, value] = GENERATE(table<std::string, int>({
      {"a + b * 2 - -1", -3},
      {"1 + b << 2", 16},
      {"a << n", -160},
      {"a < b == 1", 1},
      {"(a <= -10) + (a > b) * 2 + (b >= 4) * 4 + (a != b) * 8", 9},
      {"a > 0 ? 1 : b > 0 ? 2 : 3", 2},
      {"abs(a) + min(a, b) * max(a, b)", -20},
      {"clamp(a, -n, b)", -4},
      {"leading_zeros(abs(a), uint8) * 10 + leading_zeros(n - 1, uint3)", 41},
      {"a * a", 100},
      {"round(a, 2, half_even) * 10 + round(a, 2, half_away)", -23},
      {"round(a, n, ceil) + round(a, n, odd)", -1},
      {"divide(a, n, half_up) * 10 + divide(a, n, half_down)", -23},
      {"divide(a, 3, trunc) * 10 + divide(a, 3, floor)", -34},
      {"divide(a, n, half_zero) * 10 + divide(a + 4, n, half_even)", -22},
      {"rescale(a, 1 << 30, 32, double) * 10 + rescale(a, 1 << 30, 32, single)", -32},
      {"rescale(b << 24, 1, 24, float32) + float32((b << 24) + 3) - (b << 24)", 7},
      {"saturate(a, int$W) * 10 + saturate_symmetric(a, int4)", -87},
      {"wrap(a, uint3) * 10 + wrap(a, int4)", 66},
      {"sum(x * b) + terms", 6},
      {"min(x) * 10 + max(x)", -73},
      {"sum(x >= b)", 1},
      {"accumulate(x, b, int4, 1)", 1},
      {"t[clamp(b - 2, 0, 2)] + x[b > 0]", -15},
      {"sum(x[x < 0])", 6},
  }));
  INFO(text);
  const Formula formula = parsed("out = " + text);
  const Contract& contract = formula.contract;
  const NodeId out = formula.lines.back().node;
  const InputId a = first_named_input, x = a + 3;
  Random random(1);
  Lane lane(formula, random);
  lane.start(0, 0);
  lane.lay_out(3);
  for (const auto& [input, slot, given] :
       {std::tuple(a, 0, -10), {a + 1, 0, 3}, {a + 2, 0, 4}, {x, 0, 7}, {x, 1, -8}, {x, 2, 2}})
    lane.fix(input, slot, given);
  CHECK(lane.span(out).range == only(value));

  for (int trial = 0; trial < 300; ++trial) {
    lane.start(0, 0);
    lane.complete();
    formal::Logic logic;
    formal::FormulaCircuit circuit(logic, formula);
    circuit.input = [&](const Node& leaf, int k) {
      const auto& values = lane.solution().values[leaf.input];
      return formal::constant(k < std::ssize(values) ? *values[k] : contract.domains[leaf.input].range.max);
    };
    REQUIRE(formal::range_of(circuit.word(out)) == lane.span(out).range);
    REQUIRE(formula[out].span.contains(lane.span(out).value()));
  }
}

TEST_CASE("a line goes on inside brackets and after an operator, and comments are left out") {
  const Formula formula = parsed("# Nothing.\r\n\r\nraw = (a  # One.\r\n + b) *\r\n 2\r\nout = raw");
  CHECK(formula.lines.front().text == "(a + b) * 2");
  CHECK(formula[formula.lines.front().node].span.range == Range{-512, 508});
  CHECK(formula.lines.front().is_raw_stage);
  CHECK_FALSE(formula.lines.back().is_raw_stage);
}

TEST_CASE("an error names the characters that are wrong") {
  const auto [text, wrong, says] = GENERATE(table<std::string, std::string, std::string>({
      {"out = a >> 2", ">>", "how to round"},
      {"out = a / 2", "/", "how to round"},
      {"out = a + c", "c", "neither an input nor an earlier line"},
      {"out = out", "out", "neither an input nor an earlier line"},
      {"a = b", "a", "an input has it"},
      {"last = b", "last", "key of a channel"},
      {"out = round(a, b, floor)", "round(a, b, floor)", "its shift is [-128, 127]"},
      {"out = round(a, 1, nearest)", "nearest", "not a rounding"},
      {"out = round(a, 1)", "round(a, 1)", "takes 3 arguments"},
      {"out = divide(a, n - 1, floor)", "divide(a, n - 1, floor)", "must be positive"},
      {"out = rescale(a, 1, 1, exact)", "exact", "not a recipe"},
      {"out = t[n]", "t[n]", "must stay within [0, 2]"},
      {"out = x[2]", "x[2]", "must stay within [0, 1]"},
      {"out = sum(a)", "sum(a)", "axis k"},
      {"out = past(x)", "past(x)", "takes an input"},
      {"out = sqrt(a)", "sqrt", "no function"},
      {"out = a + $N", "$N", "no integer parameter"},
      {"out = a b", "b", "the end of the line"},
      {"out = 1.5", ".", "the end of the line"},
      {"out = (a + b", "b", "')' must follow"},
      {"out = " + std::string(100, '('), "(", "nested deeper"},
      {"p = a << 255\nq = p * p\nout = q * q", "q * q", "wider than the limit"},
  }));
  INFO(text);
  try {
    std::ignore = parsed(text);
    FAIL("it was accepted");
  } catch (const FormulaError& error) {
    CHECK(text.substr(error.offset, error.length) == wrong);
    CHECK_THAT(error.what(), ContainsSubstring(says));
  }
}

TEST_CASE("the solver settles a sign that the spans leave open") {
  const Formula formula = parsed("rectified = a > 0 ? a : 0\nnearly = a > -2 ? a : 0");
  CHECK_FALSE(may_be_negative(formula, formula.lines[0].node));
  CHECK(may_be_negative(formula, formula.lines[1].node));
}

}  // namespace
}  // namespace bitexact
