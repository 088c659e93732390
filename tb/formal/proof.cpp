#include "tb/formal/proof.hpp"

#include "tb/sim/bench.hpp"

namespace bitexact::formal {
namespace {

constexpr std::size_t most_states = 100000, most_conditions = 200000;
constexpr int usual_depth = 24, deepest = 1000;

// Compares what a circuit shows with the specification.
class Comparison {
 public:
  explicit Comparison(Environment& environment) : environment_(environment), logic_(environment.circuit.logic) {}

  // One condition for each lane of each field. Since all must be refuted, what follows a line may be specified
  // in terms of the design's own, which cuts the proof there.
  std::vector<Wrong> operator()(std::vector<Shown> shown) {
    const Contract& contract = environment_.design.contract;
    const Formula& formula = *contract.formula;
    std::ranges::stable_sort(
        shown, {}, [&](const Shown& one) { return one.field != nullptr ? formula.find(one.field->result)->node : 0; });
    std::map<std::pair<int, int>, FormulaCircuit> lanes;
    std::map<std::pair<int, int>, Word> cuts;
    std::vector<Wrong> wrong;
    for (const Shown& one : shown) {
      if (one.field == nullptr) {
        wrong.push_back({wrong_marks(one)});
        continue;
      }
      const int lane = environment_.position(*one.field, one.beat, one.lane);
      if (lane < 0) continue;
      const Word seen = wrapped(one.bits, {one.field->width, one.field->is_signed});
      const Line& line = *formula.find(one.field->result);
      const int cols = line.axes.col ? contract.cols : 1;
      const std::pair place(lane / cols, lane % cols);
      FormulaCircuit& circuit =
          lanes.try_emplace(place, environment_.followed_case.lane(logic_, contract, place.first, place.second))
              .first->second;
      const Word value = circuit.word(line.node);
      wrong.push_back({inverse(equal(logic_, seen, environment_.carried(*one.field, value))), cuts[place]});
      const bool is_input = formula[formula[line.node].operands[0]].operands.empty();
      if (one.field->mapped() || is_input || line.result == Result::out) continue;
      circuit.replace(line.node, seen);
      cuts[place].insert(cuts[place].end(), seen.begin(), seen.end());
    }
    return wrong;
  }

 private:
  Bit wrong_marks(const Shown& marks) {
    const Channel& output = environment_.design.binding.outputs[marks.output];
    const bool is_last = marks.beat + 1 == environment_.protocol.output_beats(marks.output);
    return logic_.either(output.first ? marks.bits[0] ^ constant_bit(marks.beat == 0) : no,
                         output.last ? marks.bits[1] ^ constant_bit(is_last) : no);
  }

  Environment& environment_;
  Logic& logic_;
};

std::string listed(std::vector<std::string> items) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : join(items) + " and " + last;
}

std::string values_of(const Contract& contract, InputId input) {
  const Domain& domain = contract.domains[input];
  std::vector<std::string_view> words;
  for (const int choice : domain.choices) words.push_back(contract.words(input)[choice]);
  if (!words.empty()) return words.size() == 1 ? std::string(words.front()) : "{" + join(words) + "}";
  return domain.range == domain.format.range() ? domain.format.name() : domain.range.str();
}

}  // namespace

Proof prove(const Design& design, Circuit& circuit, Deadline deadline) {
  Environment environment(design, circuit);
  ControlGraph graph(environment, most_states, deadline);
  const std::optional<int> hang = graph.find_hang();
  if (hang) graph.faults.push_back({*hang, "a case can wait for ever"});
  Proof proof{trace_back(environment, graph,
                         {Comparison(environment), usual_depth, deepest, most_conditions, true, false, deadline}),
              graph.states.size()};
  if (proof.wrong == Answer::possible) return proof;
  if (!graph.complete) {
    proof.reason = deadline.passed() ? "the time ran out" : "the registers that steer the design have too many states";
  } else if (hang) {
    proof.reason = "a hang could not be ruled out";
  } else if (proof.results_shown == 0) {
    proof.reason = "no result ever comes out";
  }
  if (!proof.reason.empty()) proof.wrong = Answer::unknown;
  return proof;
}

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
      "{} {} as the contract says{}, for all {}", listed(results), results.size() > 1 ? "are" : "is",
      contract.lanes() > 1 ? fmt::format(" in each of the {} lanes", contract.lanes()) : "", listed(inputs))};
  const std::uint32_t stalls = possible_stalls(binding);
  if (stalls % stall::ready(0) > stall::enable) withheld.emplace_back("valid");
  if (stalls >= stall::ready(0)) withheld.emplace_back("ready");
  if (binding.enable) withheld.emplace_back("enable");
  if (!binding.clock && withheld.empty()) return claims;
  claims.push_back("this holds for any number of cases and cycles" +
                   (withheld.empty() ? "" : fmt::format(", under any pattern of {}", listed(withheld))));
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
  if (design.contract[Key::clamp_min].range.max > design.contract[Key::clamp_max].range.min)
    all.emplace_back("clamp_min <= clamp_max");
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
        "value of "
        "its range and sign");
  if (!methods.split_on.empty())
    ways.push_back("split on " + listed({methods.split_on.begin(), methods.split_on.end()}));
  if (design.binding.clock) ways.push_back(fmt::format("{}, to a fixed point", counted(proof.states, "control state")));
  return join(ways, "; ");
}

}  // namespace bitexact::formal
