#include "tb/formal/equivalence.hpp"

#include "tb/formal/control_registers.hpp"
#include "tb/formal/proof.hpp"

namespace bitexact::formal {
namespace {

constexpr std::size_t most_paired_states = 20000, most_paired_conditions = 2000;
constexpr int equivalence_depth = 24;

Rewriter selecting(const Circuit& all, std::size_t number, Logic& into) {
  Rewriter rewriter(all.logic, into);
  for (std::size_t i = 0; i < all.select.size(); ++i)
    rewriter.replace(all.select[i], constant_bit((number >> i & 1) != 0));
  return rewriter;
}

// Without its logic, which is the rewriter's.
Circuit rewritten(const Circuit& all, Rewriter& rewriter) {
  Circuit one{.reset = all.reset, .enable = all.enable, .inputs = all.inputs, .outputs = all.outputs};
  one.for_each_port_bit([&](Bit& bit) { bit = rewriter(bit); });
  for (const Circuit::Register& old : all.registers)
    one.registers.push_back({.now = rewriter(old.now), .next = rewriter(old.next), .initial = old.initial});
  return one;
}

Circuit mutant_alone(const Circuit& all, std::size_t number) {
  Logic logic;
  Rewriter rewriter = selecting(all, number, logic);
  Circuit mutant = rewritten(all, rewriter);
  mutant.logic = std::move(logic);
  return mutant;
}

// For each register, whether the fault can reach it.
std::vector<bool> reached_registers(const Circuit& all, std::size_t number) {
  Circuit mutant = mutant_alone(all, number);
  Rewriter original = selecting(all, 0, mutant.logic);
  Word seeds;
  for (std::size_t i = 0; i < all.registers.size(); ++i) {
    if (original(all.registers[i].next) != mutant.registers[i].next) seeds.push_back(mutant.registers[i].now);
  }
  const std::vector<bool> marked = influenced_by(mutant, seeds);
  std::vector<bool> reached;
  for (const Circuit::Register& one : mutant.registers) reached.push_back(marked[one.now / 2]);
  return reached;
}

// The original, with a second copy of what the fault reaches. Its results and marks are 1 where the two differ.
Circuit side_by_side(const Binding& binding, const Circuit& all, std::size_t number) {
  const std::vector<bool> reached = reached_registers(all, number);
  Logic logic;
  Rewriter plain = selecting(all, 0, logic), faulty = selecting(all, number, logic);
  Circuit pair = rewritten(all, plain);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (reached[i]) faulty.replace(all.registers[i].now, logic.new_variable());
  }
  const Circuit mutant = rewritten(all, faulty);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (!reached[i]) continue;
    pair.registers.push_back(mutant.registers[i]);
    pair.twins.emplace_back(mutant.registers[i].now, pair.registers[i].now);
  }
  Word differences;
  for (std::size_t i = 0; i < pair.inputs.size(); ++i) {
    differences.push_back(logic.and_gate(binding.inputs[i].valid ? pair.inputs[i].valid : yes,
                                         logic.xor_gate(pair.inputs[i].ready, mutant.inputs[i].ready)));
  }
  for (std::size_t i = 0; i < pair.outputs.size(); ++i) {
    Circuit::Port& port = pair.outputs[i];
    const Circuit::Port& other = mutant.outputs[i];
    differences.push_back(logic.xor_gate(port.valid, other.valid));
    differences.push_back(logic.and_gate(port.valid, logic.xor_gate(port.ready, other.ready)));
    port.first = logic.xor_gate(port.first, other.first);
    port.last = logic.xor_gate(port.last, other.last);
    for (std::size_t field = 0; field < port.fields.size(); ++field) {
      for (std::size_t lane = 0; lane < port.fields[field].size(); ++lane)
        port.fields[field][lane] = bitwise_xor(logic, port.fields[field][lane], other.fields[field][lane]);
    }
  }
  pair.diverges = logic.and_gate(pair.enable, any(logic, differences));
  pair.logic = std::move(logic);
  return pair;
}

bool is_all_alike(const Circuit& pair) {
  Word differences{pair.diverges};
  for (const Circuit::Port& port : pair.outputs) {
    differences.insert(differences.end(), {port.first, port.last});
    port.append_data_to(differences);
  }
  return std::ranges::all_of(differences, [](Bit bit) { return bit == no; });
}

}  // namespace

// The mutant and its original run side by side on the same inputs, as one circuit (a miter) whose results are 1 where
// the two differ. They share each register that the fault cannot reach, so most of the logic cancels. What is left is a
// proof like any other: that those results are always 0, and that the handshakes never part.
Conclusion tell_apart(const Design& design, const Circuit& all, std::size_t number, Deadline deadline) {
  Circuit pair = side_by_side(design.binding, all, number);
  if (is_all_alike(pair)) return {.wrong = Answer::impossible};
  Environment environment(design, pair);
  const ControlGraph graph(environment, most_paired_states, deadline);
  if (!graph.complete) return {.reason = "the registers that steer it have too many states"};
  const auto differs = [&](const std::vector<Shown>& shown) {
    Word lanes;
    for (const Shown& one : shown) lanes.push_back(any(pair.logic, one.bits));
    return std::vector<Wrong>{{.condition = any(pair.logic, lanes)}};
  };
  // Cutting at the registers gets through accumulators, but not past a difference that a later stage drops.
  Conclusion conclusion;
  for (const bool cut_at_twins : {true, false}) {
    const Search search{.wrong = differs,
                        .deepest = equivalence_depth,
                        .most_conditions = most_paired_conditions,
                        .cut_at_twins = cut_at_twins,
                        .deadline = deadline};
    conclusion = trace_back(environment, graph, search);
    if (conclusion.wrong == Answer::impossible) return conclusion;
  }
  // A mutant that only takes its time differently still keeps the contract.
  if (conclusion.wrong == Answer::possible && !conclusion.reason.empty() && is_provable(design.contract)) {
    Circuit mutant = mutant_alone(all, number);
    if (Proof proof = prove(design, mutant, deadline); proof.wrong != Answer::unknown) return proof;
  }
  return conclusion;
}

}  // namespace bitexact::formal
