#include "tb/formal/control_graph.hpp"

#include "tb/formal/control_registers.hpp"

namespace bitexact::formal {
namespace {

constexpr std::size_t most_outcomes = 4096;  // Of a reset, or of one cycle.

template <class Item>
int index_in(std::map<Item, int>& indices, std::vector<Item>& items, const Item& item) {
  const auto [entry, is_new] = indices.try_emplace(item, items.size());
  if (is_new) items.push_back(item);
  return entry->second;
}

// A breadth-first search over the control registers and the protocol's state, from each state that a reset can leave.
// In each state it tries every move of the harness. Logic without data behind it is simulated. For the rest, the
// guards, the solver lists every value that some data can give, with the data registers free. So the graph has every
// real run and perhaps more, and trace_back() decides whether the data allows a path that leads to a fault.
class Explorer {
 public:
  Explorer(ControlGraph& graph, Environment& environment, Deadline deadline)
      : graph_(graph), environment_(environment), circuit_(environment.circuit), deadline_(deadline) {
    graph.registers = control_registers(environment);
    control_bits_ = handshakes(circuit_);
    for (const std::size_t index : graph.registers) control_bits_.push_back(circuit_.registers[index].next);
    find_signals();
  }

  bool explore(std::size_t most_states) {
    Word first;
    for (const std::size_t index : graph_.registers) first.push_back(environment_.after_reset(0)[index]);
    const auto starts = all_values(circuit_.logic, first, most_outcomes, deadline_);
    if (!starts) return false;
    for (const std::vector<bool>& registers : *starts)
      state_of(registers, environment_.protocol.after_reset(), ControlGraph::none);
    Simulation simulation(circuit_.logic, graph_.signals);
    for (int state = 0; state < std::ssize(graph_.states); ++state) {
      if (graph_.states.size() > most_states || deadline_.passed()) return false;
      for (std::size_t i = 0; i < graph_.registers.size(); ++i)
        simulation.set(circuit_.registers[graph_.registers[i]].now, graph_.states[state].registers[i] ? 1 : 0);
      for (const Cycle& cycle : environment_.protocol.choices(graph_.states[state].protocol)) {
        for (const auto& [bit, value] : environment_.controls(cycle)) simulation.set(bit, value ? 1 : 0);
        simulation.run();
        std::vector<bool> mode;
        for (const Bit bit : graph_.signals) mode.push_back((simulation[bit] & 1) != 0);
        if (!follow(state, cycle, mode)) return false;
      }
    }
    return true;
  }

 private:
  // A node is plain if it is made of control registers and the harness's controls alone. The signals are the plain
  // nodes that other logic, a port or a register reads, and the guards are the control bits that are not plain.
  void find_signals() {
    const Logic& logic = circuit_.logic;
    std::vector<bool> plain(logic.size());
    plain[0] = true;
    for (const std::size_t index : graph_.registers) plain[circuit_.registers[index].now / 2] = true;
    for (const auto& [bit, value] : environment_.controls({.inputs = std::vector<Move>(circuit_.inputs.size())}))
      plain[bit / 2] = true;
    Word roots{circuit_.diverges};
    circuit_.for_each_port_bit([&](Bit bit) { roots.push_back(bit); });
    for (const Circuit::Register& one : circuit_.registers) roots.insert(roots.end(), {one.now, one.next});
    std::set<Bit> signals{no};
    for (const Bit bit : logic.cone(roots)) {
      const Word operands = logic.operands(bit);
      if (logic.node(bit).kind == Logic::Node::Kind::gate)
        plain[bit / 2] = std::ranges::all_of(operands, [&](Bit one) -> bool { return plain[one / 2]; });
      for (const Bit one : operands) {
        if (!plain[bit / 2] && plain[one / 2]) signals.insert(uninverted(one));
      }
    }
    for (const Bit bit : roots) {
      if (plain[bit / 2]) signals.insert(uninverted(bit));
    }
    graph_.signals = {signals.begin(), signals.end()};
    for (const Bit bit : control_bits_) {
      if (!plain[bit / 2]) graph_.guards.push_back(bit);
      slots_.push_back(plain[bit / 2] ? std::distance(signals.begin(), signals.find(uninverted(bit)))
                                      : signals.size() + graph_.guards.size() - 1);
      inverted_.push_back(plain[bit / 2] && (bit & 1) != 0);
    }
  }

  // Adds a transition for each value that the data can give the guards.
  bool follow(int state, const Cycle& cycle, const std::vector<bool>& signals) {
    if (graph_.guards.empty()) {
      add_transition(state, cycle, signals);
      return true;
    }
    Rewriter rewriter(circuit_.logic, circuit_.logic);
    environment_.drive(rewriter, cycle, {}, 0);
    for (std::size_t i = 1; i < signals.size(); ++i) rewriter.replace(graph_.signals[i], constant_bit(signals[i]));
    const Word guards = rewriter(graph_.guards);
    auto known = outcomes_.find(guards);
    if (known == outcomes_.end()) {
      auto values = all_values(circuit_.logic, guards, most_outcomes, deadline_);
      if (!values) return false;
      known = outcomes_.emplace(guards, std::move(*values)).first;
    }
    for (const std::vector<bool>& values : known->second) {
      std::vector<bool> mode = signals;
      mode.insert(mode.end(), values.begin(), values.end());
      add_transition(state, cycle, mode);
    }
    return true;
  }

  void add_transition(int state, Cycle cycle, const std::vector<bool>& mode) {
    std::size_t next = 0;
    const auto take = [&] {
      const std::size_t at = next++;
      return mode[slots_[at]] != inverted_[at];
    };
    Replies replies;
    for (std::size_t i = 0; i < circuit_.inputs.size(); ++i) replies.input_ready.push_back(take());
    for (std::size_t i = 0; i < circuit_.outputs.size(); ++i) {
      replies.valid.push_back(take());
      replies.ready.push_back(take());
    }
    Protocol::Step step = environment_.protocol.step(graph_.states[state].protocol, cycle, replies);
    if (take()) step.fault = "the handshakes differ";
    std::vector<bool> registers;
    while (next < slots_.size()) registers.push_back(take());

    const int index = static_cast<int>(graph_.transitions.size());
    const int target = step.fault.empty() ? state_of(registers, step.next, index) : ControlGraph::none;
    graph_.transitions.push_back({.from = state,
                                  .to = target,
                                  .cycle = index_in(cycles_, graph_.cycles, cycle),
                                  .mode = index_in(modes_, graph_.modes, mode),
                                  .stuck = step.stuck});
    if (target == ControlGraph::none) return graph_.faults.push_back({.transition = index, .text = step.fault});
    graph_.states[target].incoming.push_back(index);
  }

  int state_of(const std::vector<bool>& registers, const Protocol::State& protocol, int reached_by) {
    const auto [entry, is_new] = states_.try_emplace({registers, protocol}, graph_.states.size());
    if (is_new) graph_.states.push_back({.registers = registers, .protocol = protocol, .reached_by = reached_by});
    return entry->second;
  }

  ControlGraph& graph_;
  Environment& environment_;
  Circuit& circuit_;
  Deadline deadline_;
  Word control_bits_;               // The handshakes, then the next value of each register of the graph.
  std::vector<std::size_t> slots_;  // Where each of those is in a mode,
  std::vector<bool> inverted_;      // and whether it is inverted there.
  std::map<std::pair<std::vector<bool>, Protocol::State>, int> states_;
  std::map<Cycle, int> cycles_;
  std::map<std::vector<bool>, int> modes_;
  std::map<Word, std::vector<std::vector<bool>>> outcomes_;
};

}  // namespace

ControlGraph::ControlGraph(Environment& environment, std::size_t most_states, Deadline deadline) {
  complete = Explorer(*this, environment, deadline).explore(most_states);
}

void ControlGraph::apply(Rewriter& rewriter, int mode) const {
  for (std::size_t i = 1; i < signals.size(); ++i) rewriter.replace(signals[i], constant_bit(modes[mode][i]));
}

std::vector<int> ControlGraph::path_to(int state) const {
  std::vector<int> path;
  for (; states[state].reached_by != none; state = transitions[path.back()].from)
    path.push_back(states[state].reached_by);
  return {path.rbegin(), path.rend()};
}

std::optional<int> ControlGraph::find_hang() const {
  // Takes away each state that no stuck transition leaves, until only those are left that can stay stuck for ever.
  std::vector<int> exits(states.size()), gone;
  for (const Transition& one : transitions) exits[one.from] += one.stuck && one.to != none ? 1 : 0;
  for (int state = 0; state < std::ssize(states); ++state) {
    if (exits[state] == 0) gone.push_back(state);
  }
  while (!gone.empty()) {
    const State& state = states[gone.back()];
    gone.pop_back();
    for (const int index : state.incoming) {
      if (transitions[index].stuck && --exits[transitions[index].from] == 0) gone.push_back(transitions[index].from);
    }
  }
  const auto found = std::ranges::find_if(
      transitions, [&](const Transition& one) { return one.stuck && one.to != none && exits[one.to] > 0; });
  return found == transitions.end() ? std::nullopt : std::optional(static_cast<int>(found - transitions.begin()));
}

}  // namespace bitexact::formal
