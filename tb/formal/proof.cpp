#include "tb/formal/proof.hpp"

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
        wrong.push_back({.condition = wrong_marks(one)});
        continue;
      }
      const int lane = environment_.position(*one.field, one.beat, one.lane);
      if (lane < 0) continue;
      const Word seen = wrapped(one.bits, {.bits = one.field->width, .is_signed = one.field->is_signed});
      const Line& line = *formula.find(one.field->result);
      const int cols = line.axes.col ? contract.cols : 1;
      const std::pair place(lane / cols, lane % cols);
      FormulaCircuit& circuit =
          lanes.try_emplace(place, environment_.followed_case.lane(logic_, contract, place.first, place.second))
              .first->second;
      const Word value = circuit.word(line.node);
      wrong.push_back(
          {.condition = inverse(equal(logic_, seen, environment_.carried(*one.field, value))), .cut = cuts[place]});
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
    return logic_.or_gate(output.first ? marks.bits[0] ^ constant_bit(marks.beat == 0) : no,
                          output.last ? marks.bits[1] ^ constant_bit(is_last) : no);
  }

  Environment& environment_;
  Logic& logic_;
};

}  // namespace

Proof prove(const Design& design, Circuit& circuit, Deadline deadline) {
  Environment environment(design, circuit);
  ControlGraph graph(environment, most_states, deadline);
  const std::optional<int> hang = graph.find_hang();
  if (hang) graph.faults.push_back({.transition = *hang, .text = "a case can wait for ever"});
  const Search search{.wrong = Comparison(environment),
                      .refute_from = usual_depth,
                      .deepest = deepest,
                      .most_conditions = most_conditions,
                      .patient = true,
                      .deadline = deadline};
  Proof proof{trace_back(environment, graph, search), graph.states.size()};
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

}  // namespace bitexact::formal
