#include "tb/design/binding_rules.hpp"

#include "tb/formula/shorthand.hpp"

namespace bitexact {
namespace {

// A sum that starts with a clear, or is read at a fixed time after its last term, may be of any length.
bool needs_no_length(const Binding& binding) {
  const auto follows_clear = [&](const Channel& input) {
    return input.valid && input.after && binding.inputs[*input.after].fields.empty();
  };
  const auto has_latency = [](const Channel& output) { return output.latency.has_value(); };
  return binding.clock &&
         (std::ranges::any_of(binding.inputs, follows_clear) || std::ranges::any_of(binding.outputs, has_latency));
}

void check_keys_are_bound(const Binding& binding, const Contract& contract, const Value& table) {
  const bool marks_last = std::ranges::any_of(binding.inputs, [](const Channel& input) {
    return input.last && std::ranges::count(input.time, Axis::k, &TimeAxis::axis) > 0;
  });
  // With every term in the lanes of one beat, a shorter sum is only padded.
  const bool all_in_lanes = std::ranges::none_of(binding.inputs, [&](const Channel& input) {
    return beats_per_case(contract, input, 1) != beats_per_case(contract, input, contract.max_terms());
  });
  for (const InputId input : contract.inputs()) {
    const Domain& domain = contract.domains[input];
    const bool operand = input <= input_of(Key::acc);
    if (binding.find(input) != nullptr || !domain.fixed.empty() || (domain.constant() && input != input_of(Key::acc)))
      continue;
    if (input == terms_input && (marks_last || all_in_lanes || needs_no_length(binding))) continue;
    const std::string_view name = contract.name(input);
    const Value& declared = input < first_named_input ? table : table.at("inputs");
    declared.at(name).refuse(
        fmt::format("'{}' {}, but no input carries it", name, operand ? "is an operand" : "varies"),
        input == terms_input
            ? "bind last or terms in an [[input]], or make it a constant"
            : fmt::format(R"(add {} = "PORT" to an [[input]]{})", name, operand ? "" : ", or make it a constant"));
  }
  if (std::ranges::all_of(binding.inputs, &Channel::configuration))
    table.refuse("no input brings the cases in", "add an [[input]] that is not held");
}

// Padding and idle beats put the zero point on an operand's port.
void check_idle_beats(const Binding& binding, const Contract& contract) {
  for (const Channel& input : binding.inputs) {
    for (const Field& field : input.fields) {
      if (!contract.is_operand(field.input) || !contract.has_keys()) continue;
      const bool pads = input.pad == Pad::zero && can_be_short(field, contract);
      const Range& zero = contract.domains[contract.padding_of(field.input)].range;
      const Range port = Format{field.width, field.is_signed}.range();
      if ((pads || (!input.valid && !input.configuration)) &&
          !(port.contains(field.carried(zero.min)) && port.contains(field.carried(zero.max)))) {
        throw InputError(field.place,
                         fmt::format("'{}' cannot carry {}_zero = {}, which pads its idle lanes and beats", field.port,
                                     field.name, zero.str()),
                         "keep the zero point within the operand's type");
      }
    }
  }
}

void check_result_is_observed(const Binding& binding, const Contract& contract, const Value& document) {
  if (std::ranges::any_of(binding.results(), [](Result result) { return result != Result::saturated; })) return;
  const Value* outputs = document.find("output");
  const bool has_table = outputs != nullptr && !binding.outputs.empty();
  throw InputError(has_table ? outputs->one_or_more().front().place : document.at("contract").place,
                   "no result is observed, so nothing would be compared",
                   contract.has_keys() ? "bind raw, pre_clip or out in an [[output]] table"
                                       : "bind a line of the formula in an [[output]] table");
}

int terms_in_a_beat(const Field& field, const Contract& contract) {
  const auto lanes = std::ranges::find(field.lane_axes, Axis::k, &LaneAxis::axis);
  return lanes == field.lane_axes.end() ? 1 : std::min(lanes->count, contract.max_terms());
}

}  // namespace

void check_binding(const Binding& binding, const Contract& contract, const Value& document) {
  check_keys_are_bound(binding, contract, document.at("contract"));
  check_idle_beats(binding, contract);
  check_result_is_observed(binding, contract, document);
}

void complete_contract(const Binding& binding, Contract& contract) {
  // Where one operand is loaded ahead or held, the one that follows it sets the pace.
  std::optional<std::pair<bool, int>> pace;
  bool holds_operand = false;
  for (const Channel& input : binding.inputs) {
    for (const Field& field : input.fields) {
      Domain& domain = contract.domains[field.input];
      const bool is_column_key = field.input >= input_of(Key::bias) && field.input < first_named_input;
      domain.per_column = is_column_key && field.has_axis[static_cast<int>(Axis::col)];
      domain.held = input.configuration;
      if (!contract.is_operand(field.input)) continue;
      holds_operand |= input.configuration;
      const std::pair own(!input.after, terms_in_a_beat(field, contract));
      pace = std::min(pace.value_or(own), own);
    }
  }
  contract.terms_per_beat = pace ? pace->second : 1;
  // An operand that is held keeps its length too.
  contract[Key::terms].held |= holds_operand;
  if (contract.has_keys()) {
    contract.formula = formula_of_keys(contract);
    return;
  }
  Formula formula = *contract.formula;
  formula.contract.domains = contract.domains;
  formula.contract.terms_per_beat = contract.terms_per_beat;
  contract.formula = std::make_shared<const Formula>(std::move(formula));
}

}  // namespace bitexact
