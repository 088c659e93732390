#include "tb/formal/statement.hpp"

#include "tb/sim/bench.hpp"

namespace bitexact::formal {
namespace {

std::string values_of(const Contract& contract, InputId input) {
  const Domain& domain = contract.domains[input];
  std::vector<std::string_view> words;
  for (const int choice : domain.choices) words.push_back(contract.words(input)[choice]);
  if (!words.empty()) return words.size() == 1 ? std::string(words.front()) : "{" + join(words) + "}";
  return domain.range == domain.format.range() ? domain.format.name() : domain.range.str();
}

}  // namespace

std::vector<std::string> claims_of(const Design& design) {
  const Contract& contract = design.contract;
  const Binding& binding = design.binding;
  std::vector<std::string> results, inputs, withheld;
  for (const Line& line : contract.formula->lines) {
    if (binding.find(line.result) != nullptr) results.push_back(line.name);
  }
  for (const InputId input : contract.inputs()) {
    if (binding.find(input) == nullptr) continue;
    const Domain& domain = contract.domains[input];
    inputs.push_back(fmt::format("{}{} {} {}", domain.sorted ? "sorted " : "", contract.name(input),
                                 domain.constant() ? "=" : "in", values_of(contract, input)));
  }
  if (inputs.empty()) inputs.emplace_back("cases");
  std::vector claims{fmt::format(
      "{} {} as the contract says{}, for all {}", join_with_and(results), results.size() > 1 ? "are" : "is",
      contract.lanes() > 1 ? fmt::format(" in each of the {} lanes", contract.lanes()) : "", join_with_and(inputs))};
  const std::uint32_t stalls = possible_stalls(binding);
  if ((stalls & stall::inputs) != 0) withheld.emplace_back("valid");
  if ((stalls & stall::outputs) != 0) withheld.emplace_back("ready");
  if (binding.enable) withheld.emplace_back("enable");
  if (!binding.clock && withheld.empty()) return claims;
  claims.push_back("this holds for any number of cases and cycles" +
                   (withheld.empty() ? "" : fmt::format(", under any pattern of {}", join_with_and(withheld))));
  if (std::ranges::any_of(binding.outputs, [](const Channel& output) { return output.valid.has_value(); }))
    claims.emplace_back("each case gives its results once and in order, they hold until taken, and nothing hangs");
  if (possible_waits(binding) != 0) claims.emplace_back("results also come to a receiver that waits for valid");
  return claims;
}

std::vector<std::string> assumptions_of(const Design& design) {
  const Binding& binding = design.binding;
  const auto any_input = [&](auto test) { return std::ranges::any_of(binding.inputs, test); };
  std::vector<std::string> all;
  if (binding.reset) {
    all.push_back(
        fmt::format("reset is held for {} enabled cycles with no valid input, from any state of the registers",
                    binding.reset_cycles));
  } else if (binding.clock) {
    all.push_back(
        fmt::format("{} idle cycles follow power-up; a register without a declared initial value starts at any value",
                    binding.reset_cycles));
  }
  if (binding.reset && any_input([](const Channel& input) { return input.valid.has_value(); }))
    all.emplace_back("no input is valid until one enabled cycle has passed after reset");
  if (std::ranges::any_of(binding.outputs, &Channel::waits_for_ready))
    all.emplace_back("with waits_for_ready, the receiver raises ready without waiting for valid");
  if (any_input([](const Channel& input) { return input.ready.has_value(); }))
    all.emplace_back("an offered beat is held until it is taken");
  if (any_input([](const Channel& input) { return input.configuration; }) && binding.clock)
    all.push_back(fmt::format("configuration is steady from {} enabled cycles before a case until its results are out",
                              settle_cycles));
  if (any_input([](const Channel& input) { return !input.overlap; }))
    all.emplace_back("with overlap = false, the last beat's data is held and no case starts until the results are out");
  if (any_input([](const Channel& input) { return input.after.has_value(); }))
    all.emplace_back("inputs keep the order that `after` gives them");
  if (design.contract.ordered_pair()) all.emplace_back("clamp_min <= clamp_max");
  if (!binding.ties.empty()) all.emplace_back("tied inputs keep their constants, and unbound input bits are 0");
  all.emplace_back(
      "the RTL means what Yosys reads with SYNTHESIS defined; an x may be either value; its own assertions are not "
      "proved");
  return all;
}

std::string method_of(const Design& design, const Proof& proof) {
  const Methods& methods = proof.methods;
  std::vector<std::string> ways;
  for (const auto& [count, way] :
       {std::pair(methods.by_structure, "by simplification"), std::pair(methods.by_enumeration, "by enumeration"),
        std::pair(methods.by_sat, "by SAT")}) {
    if (count > 0) ways.push_back(fmt::format("{} {}", counted(count, "part"), way));
  }
  if (ways.empty()) ways.emplace_back("the design and the specification simplify to the same logic");
  if (methods.cut)
    ways.emplace_back(
        "cut at the product: the operands of each `*` are proved to be the specification's, and the product is any "
        "value of its range and sign");
  if (!methods.split_on.empty())
    ways.push_back("split on " + join_with_and({methods.split_on.begin(), methods.split_on.end()}));
  if (design.binding.clock) ways.push_back(fmt::format("{}, to a fixed point", counted(proof.states, "control state")));
  return join(ways, "; ");
}

}  // namespace bitexact::formal
