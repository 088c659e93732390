#include "tb/formal/witness.hpp"

namespace bitexact::formal {

std::vector<Scenario> scenarios_of(Environment& environment, const Trail& trail, const Assignment& witness) {
  const Design& design = environment.design;
  const Logic& logic = environment.circuit.logic;
  const Case followed = environment.followed_case.under(logic, design.contract, witness);
  Segment whole{.cases = {followed}};
  int finished = 0;
  for (const auto& [cycle, generation] : trail.cycles) {
    whole.timing.stalls.push_back(cycle->stalls);
    whole.cases.resize(std::max<std::size_t>(whole.cases.size(), finished + cycle->started), followed);
    for (std::size_t input = 0; input < cycle->inputs.size() && generation; ++input) {
      if (!cycle->inputs[input].valid || cycle->inputs[input].beats.front() < 0) continue;
      Case& tile =
          whole.cases.at(finished + cycle->inputs[input].beats.front() / environment.protocol.input_beats(input));
      const Case other = environment.other_case(*generation, input).under(logic, design.contract, witness);
      for (const Field& field : design.binding.inputs[input].fields) {
        tile.values[field.input] = other.values[field.input];
        if (design.contract.is_operand(field.input)) tile.operands(field.input) = other.operands(field.input);
      }
    }
    finished += cycle->finished;
  }
  whole.cases.at(trail.followed.value_or(whole.cases.size() - 1)) = followed;
  // Clamps that come from different variables may cross, which no case of the contract does.
  for (Case& tile : whole.cases) {
    for (int col = 0; col < design.contract.cols; ++col) {
      if (tile.at(Key::clamp_min, col) > tile.at(Key::clamp_max, col)) tile = followed;
    }
  }
  std::vector<Scenario> scenarios{{.segments = {{.cases = {followed}}}}, {.segments = {whole}}};
  // No list of stalls can show that valid waits for ready, since the list ends.
  whole.timing.waits_for_valid = possible_waits(design.binding);
  if (whole.timing.waits_for_valid != 0) scenarios.push_back({.segments = {whole}});
  return scenarios;
}

}  // namespace bitexact::formal
