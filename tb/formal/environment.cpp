#include "tb/formal/environment.hpp"

#include "tb/dut/wrapper.hpp"
#include "tb/sim/bench.hpp"

namespace bitexact::formal {

Environment::Environment(const Design& design, Circuit& circuit)
    : design(design), circuit(circuit), protocol(design), followed_case(circuit.logic, design.contract) {
  for (const auto* channels : {&design.binding.inputs, &design.binding.outputs}) {
    for (const Channel& channel : *channels) {
      for (const Field& field : channel.fields)
        positions_[&field] = Packer(design.contract, channel, field, false).positions(design.contract.max_terms());
    }
  }
  is_register_.resize(circuit.logic.size());
  for (const Circuit::Register& one : circuit.registers) is_register_[one.now / 2] = true;
}

int Environment::position(const Field& field, int beat, std::size_t lane) const {
  return positions_.at(&field).at(beat * field.lanes.size() + lane);
}

Word Environment::carried(const Field& field, const Word& value) {
  Logic& logic = circuit.logic;
  Word code = field.codes.empty() ? value : Word{no};
  for (const auto& [choice, number] : field.codes)
    code = mux(logic, equal(logic, value, constant(choice)), constant(number), code);
  return add(logic, multiply_in_gates(logic, code, constant(field.scale)), constant(field.offset));
}

// Gives what make() gives, and notes the generation of each variable that it made.
template <class Make>
auto Environment::in_generation(int generation, Make make) {
  const std::size_t before = circuit.logic.size();
  auto made = make();
  for (auto bit = static_cast<Bit>(2 * before); bit / 2 < circuit.logic.size(); bit += 2) {
    if (circuit.logic.node(bit).kind == Logic::Node::Kind::variable) generations_[bit] = generation;
  }
  return made;
}

int Environment::generation_of(Bit variable) const {
  const auto found = generations_.find(variable);
  return found == generations_.end() ? -1 : found->second;
}

const AnyCase& Environment::other_case(int generation, std::size_t input, int delay) {
  const std::tuple key{generation, input, delay};
  if (const auto found = other_cases_.find(key); found != other_cases_.end()) return found->second;
  // The clamps of one beat belong together only if each is there whole.
  const bool ordered = std::ranges::none_of(std::array{Key::clamp_min, Key::clamp_max}, [&](Key clamp) {
    const Field* field = design.binding.find(clamp);
    return field != nullptr && moves(*field);
  });
  const auto make = [&] { return AnyCase(circuit.logic, design.contract, ordered); };
  return other_cases_.emplace(key, in_generation(generation, make)).first->second;
}

std::vector<std::pair<Bit, bool>> Environment::controls(const Cycle& cycle) const {
  std::vector<std::pair<Bit, bool>> values{{circuit.reset, false},
                                           {circuit.enable, (cycle.stalls & stall::enable) == 0}};
  for (std::size_t i = 0; i < circuit.inputs.size(); ++i)
    values.emplace_back(circuit.inputs[i].valid, cycle.inputs[i].valid);
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    const std::optional<Control>& ready = design.binding.outputs[i].ready;
    if (ready && ready->driven) values.emplace_back(circuit.outputs[i].ready, (cycle.stalls & stall::ready(i)) == 0);
  }
  return values;
}

// Which beat of the followed case it is, if it is one.
int Environment::beat_of(std::size_t input, int beat, Followed followed) const {
  if (beat < 0) return beat;
  return beat / protocol.input_beats(input) == followed.index ? beat % protocol.input_beats(input) : some_beat;
}

std::vector<int> Environment::signature(const Cycle& cycle, Followed followed) const {
  std::vector<int> facts;
  for (std::size_t i = 0; i < cycle.inputs.size(); ++i) {
    const Move& move = cycle.inputs[i];
    facts.push_back((move.first ? 1 : 0) + (move.last ? 2 : 0));
    if (design.binding.inputs[i].configuration) facts.push_back(followed != Followed() ? 1 : 0);
    for (const int beat : move.beats) facts.push_back(beat_of(i, beat, followed));
  }
  return facts;
}

void Environment::drive(Rewriter& rewriter, const Cycle& cycle, Followed followed, int generation) {
  for (const auto& [bit, value] : controls(cycle)) rewriter.replace(bit, constant_bit(value));
  for (std::size_t i = 0; i < cycle.inputs.size(); ++i) drive_input(rewriter, i, cycle.inputs[i], followed, generation);
  rewriter.for_variable = [this, generation](Bit variable) {
    if (is_register_.at(variable / 2)) return variable;
    const auto [entry, is_new] = junk_.try_emplace({generation, variable});
    if (is_new) entry->second = in_generation(generation, [&] { return circuit.logic.new_variable(); });
    return entry->second;
  };
}

void Environment::drive_input(Rewriter& rewriter, std::size_t input, const Move& move, Followed followed,
                              int generation) {
  const Channel& channel = design.binding.inputs[input];
  const Circuit::Port& port = circuit.inputs[input];
  if (!channel.configuration && move.beats.front() != junk) {
    rewriter.replace(port.first, constant_bit(move.first));
    rewriter.replace(port.last, constant_bit(move.last));
  }
  for (std::size_t index = 0; index < channel.fields.size(); ++index) {
    const Field& field = channel.fields[index];
    for (std::size_t lane = 0; lane < field.lanes.size(); ++lane) {
      const int delay = field.delay_of(lane);
      // A delayed lane of configuration may still show an older one.
      const int beat_of_configuration = followed != Followed() && delay == 0 ? 0 : some_beat;
      const int beat = channel.configuration ? beat_of_configuration : beat_of(input, move.beats[delay], followed);
      if (beat == junk) continue;
      Word value;
      const Contract& contract = design.contract;
      const int at = position(field, std::max(0, beat), lane);
      // An operand outside the followed case may also be padding.
      if (contract.is_operand(field.input) && (beat == some_beat || at < 0 || !is_provable(contract))) {
        Domain domain = contract.domains[field.input];
        domain.range = hull(domain.range, contract.domains[contract.padding_of(field.input)].range);
        const auto [entry, is_new] = operands_.try_emplace({generation, &field, lane});
        if (is_new) entry->second = in_generation(generation, [&] { return any_value(circuit.logic, domain); });
        value = entry->second;
        if (beat >= 0 && at < 0 && channel.pad == Pad::zero && is_provable(contract))
          value = contract.has_keys() ? followed_case.at(contract.padding_of(field.input), -1 - at) : constant(0);
      } else {
        const AnyCase& tile = beat == some_beat ? other_case(generation, input, delay) : followed_case;
        value = tile.at(field.input, std::max(0, at));
      }
      const Word bits = carried(field, value);
      const Word& pins = port.fields[index][lane];
      for (std::size_t i = 0; i < pins.size(); ++i) rewriter.replace(pins[i], bit_at(bits, i));
    }
  }
}

const Word& Environment::after_reset(int steady_cycles) {
  const auto [entry, is_new] = after_reset_.try_emplace(steady_cycles);
  Word& state = entry->second;
  if (!is_new) return state;
  Logic& logic = circuit.logic;
  const Binding& binding = design.binding;
  std::map<Bit, Bit> power_up;
  for (const Circuit::Register& one : circuit.registers)
    power_up[one.now] = one.initial && !binding.reset ? constant_bit(*one.initial) : logic.new_variable();
  // A mutant starts as its original does, unless a reset can come after they have run apart.
  for (const auto& [own, original] : circuit.twins) power_up[own] = binding.reset ? power_up[own] : power_up[original];
  for (const Circuit::Register& one : circuit.registers) state.push_back(power_up[one.now]);

  Cycle idle;
  for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
    idle.inputs.push_back({.beats = std::vector(protocol.after_reset().inputs[i].trail.size() + 1, junk)});
    if (!binding.inputs[i].valid) idle.inputs.back().beats.front() = some_beat;
  }
  for (int left = binding.reset_cycles; left > 0; --left) {
    Rewriter cycle(logic, logic);
    drive(cycle, idle, {.steady = left <= steady_cycles ? 1 : 0}, -1 - left);
    cycle.replace(circuit.reset, yes);
    for (std::size_t i = 0; i < binding.outputs.size(); ++i) {
      const std::optional<Control>& ready = binding.outputs[i].ready;
      if (binding.reset && ready && ready->driven) cycle.replace(circuit.outputs[i].ready, logic.new_variable());
    }
    for (std::size_t i = 0; i < state.size(); ++i) cycle.replace(circuit.registers[i].now, state[i]);
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = cycle(circuit.registers[i].next);
  }
  return state;
}

std::vector<Split> Environment::splits() const {
  std::vector<Split> all;
  constexpr int most_values = 64;  // Of an input of a formula that is worth a split.
  const Contract& contract = design.contract;
  std::vector<InputId> inputs;
  for (const Key key : {Key::recipe, Key::shift, Key::rounding, Key::overflow, Key::relu})
    inputs.push_back(input_of(key));
  for (InputId input = first_named_input; input < contract.domains.size(); ++input) {
    if (!contract.is_operand(input) && contract.domains[input].range.count() <= most_values) inputs.push_back(input);
  }
  for (const InputId input : inputs) {
    for (const Word& value : followed_case.values[input]) {
      all.push_back({.name = std::string(contract.name(input)), .changes_operands = input == input_of(Key::recipe)});
      for (const Bit bit : circuit.logic.support(value)) all.back().variables.push_back(circuit.logic.node(bit).a);
    }
  }
  return all;
}

}  // namespace bitexact::formal
