// A fault of the formula's nodes plays the design, and the search must come back to it.
#include "tb/explain/fit.hpp"

#include <cstdlib>

#include "tb/explain/probes.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

constexpr Format soft_output{16};

// Its inputs are few and narrow enough for every case to be tried.
Design soft_design(const std::string& contract, const std::vector<std::string>& fields) {
  Netlist netlist{.top = "soft"};
  netlist.types.push_back({.kind = DataType::Kind::vector, .left = soft_output.bits - 1, .bits = soft_output.bits});
  std::string inputs;
  for (const std::string& field : fields) {
    const std::string name = field.substr(0, field.find(' '));
    netlist.modules["soft"].signals.push_back({.name = name, .direction = Direction::input});
    inputs += field == name ? fmt::format("{0} = '{0}'\n", name) : field + "\n";
  }
  netlist.modules["soft"].signals.push_back({.name = "out", .direction = Direction::output});
  const std::string text =
      fmt::format("[rtl]\n[contract]\n{}\n[[input]]\n{}[[output]]\nout = 'out'\n", contract, inputs);
  return bind({.path = "soft.toml", .document = parse_toml(text, "soft.toml")}, netlist);
}

std::vector<Case> every_case(const Contract& contract) {
  std::vector<Case> cases{Case(contract)};
  for (const InputId input : contract.inputs()) {
    const Range& range = contract.domains[input].range;
    for (std::size_t i = 0; i < cases.front().count(contract, input) && !range.constant(); ++i) {
      for (Case tile : std::exchange(cases, {})) {
        for (Wide value = range.min; value <= range.max; value += 1) {
          tile.set(contract, input, i, value);
          cases.push_back(tile);
        }
      }
    }
  }
  return cases;
}

// Cases with a sample for each, and what a design with some fault gives for them.
struct Played {
  Played(const Design& design, std::vector<Case> cases) : evidence(design) {
    evidence.cases = std::move(cases);
    for (const Case& tile : evidence.cases)
      samples.push_back({.index = samples.size(), .tile = &tile, .evidence = &evidence});
  }

  // Nothing if the fault has no meaning in some case.
  [[nodiscard]] std::optional<std::vector<Wide>> outputs(NodeChanges changes) const {
    LaneModel model(evidence.design, {evidence.contract.formula->find(Result::out)}, {});
    const Format port{soft_output.bits, evidence.design.binding.find(Result::out)->is_signed};
    std::vector<Wide> all;
    for (const Sample& sample : samples) {
      const auto values = model.values(sample, changes);
      if (!values) return std::nullopt;
      all.push_back(port.wrap(values->front()));
    }
    return all;
  }

  [[nodiscard]] Results results(NodeChanges changes) const {
    Results shown;
    shown.clear(host_for(evidence.design));
    shown.observe(Result::out).append(outputs(changes).value());
    return shown;
  }

  Evidence evidence;
  std::vector<Sample> samples;
};

// Whether the search names the fault, or something that gives the same in every case.
bool is_found_again(const Played& all, const NodeFault& fault, const std::vector<Wide>& outputs, std::size_t failing) {
  const Design& design = all.evidence.design;
  const Played revealing(design, revealing_cases(design, {all.evidence.cases[failing]}, 1));
  const auto evidence = Evidence::of_results(design, revealing.evidence.cases, revealing.results(fault.changes), 1);
  Symptom symptom(*evidence, evidence->samples.front(), *design.contract.formula->find(Result::out));
  const std::vector<HypothesisFit> fits = fitting_hypotheses(symptom);
  if (fits.empty()) return false;
  UNSCOPED_INFO("named: " << fits.front().hypothesis.says);
  std::vector<std::string> named = rivals_of_first(fits);
  named.push_back(fits.front().hypothesis.says);
  if (std::ranges::any_of(named, [&](const std::string& says) { return lower_case(says) == lower_case(fault.says); }))
    return true;
  if (!fits.front().changes.empty()) return all.outputs(fits.front().changes) == outputs;
  // Its samples are all the cases, since there are so few.
  const auto whole = Evidence::of_results(design, all.evidence.cases, all.results(fault.changes), 1);
  return std::ranges::all_of(whole->samples, fits.front().hypothesis.predicts);
}

// BITEXACT_EVERY_FAULT=1 plays them all, not a seeded share.
void expect_faults_found_again(const Design& design) {
  constexpr std::size_t usual_count = 20;
  const Played all(design, every_case(design.contract));
  const std::vector<Wide> right = all.outputs({}).value();
  FaultList list = LaneModel(design, {design.contract.formula->find(Result::out)}, {}).fault_list();
  list_faults(list);
  Random random(1);
  shuffle(list.all, random);
  std::size_t played = 0;
  for (const NodeFault& fault : list.all) {
    if (played == usual_count && std::getenv("BITEXACT_EVERY_FAULT") == nullptr) break;
    const auto outputs = all.outputs(fault.changes);
    if (!outputs || *outputs == right) continue;
    ++played;
    INFO("played: " << fault.says);
    CHECK(is_found_again(all, fault, *outputs, std::ranges::mismatch(right, *outputs).in1 - right.begin()));
  }
  fmt::print("{} faults listed, {} played\n", list.all.size(), played);
  CHECK(played >= usual_count);
}

}  // namespace

TEST_CASE("each fault of a conversion's nodes is named again, or one that is equivalent") {
  expect_faults_found_again(soft_design("acc = 'int6'\nshift = [0, 3]\nzero_point = [-2, 1]\nrelu = true\nout = 'int4'",
                                        {"acc", "shift", "zero_point"}));
}

TEST_CASE("each fault of a sum's nodes is named again, or one that is equivalent") {
  expect_faults_found_again(soft_design(R"toml(terms = 2
      formula = "raw = sum(a * b) + 3\nout = saturate(round(raw, 1, half_even), int4)"
      inputs = { a = { type = "int3", axes = "k" }, b = { type = "int2", axes = "k" } })toml",
                                        {"a = { port = 'a', lanes = 'k' }", "b = { port = 'b', lanes = 'k' }"}));
}

TEST_CASE("each fault of choices and limits is named again, or one that is equivalent") {
  expect_faults_found_again(
      soft_design(R"toml(formula = "mix = a * gain - b\nout = a < b ? max(mix, -9) : divide(mix, 3, trunc)"
      inputs = { a = "int4", b = "int4", gain = "uint2" })toml",
                  {"a", "b", "gain"}));
}

}  // namespace bitexact
