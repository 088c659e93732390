#include "tb/formal/trace_back.hpp"

#include <deque>

#include "tb/formal/witness.hpp"
#include "tb/sim/bench.hpp"

namespace bitexact::formal {
namespace {

constexpr int none = ControlGraph::none;
constexpr std::size_t most_nodes = 1 << 25;

// Why this is a proof. Take a run that ends wrongly. Its last cycle is a transition of the graph, in which one of the
// first claims is broken. Putting each register's next value in its place turns a claim into one about the cycle
// before, and that is done for every transition into the state, so the run breaks a claim in each earlier cycle too. A
// run is finite, so it comes to a claim about inputs alone, or to the reset, and either is asked of the Decider. If all
// those are impossible there is no such run. A claim that was made before in the same state adds nothing, which is what
// ends the search, and a limit that ends it sooner makes the answer unknown.
class Tracer {
 public:
  Tracer(Environment& environment, const ControlGraph& graph, const Search& search)
      : environment_(environment),
        circuit_(environment.circuit),
        logic_(circuit_.logic),
        graph_(graph),
        search_(search),
        decider_(environment.splits(), search.deadline) {
    for (std::size_t i = 0; i < circuit_.registers.size(); ++i) registers_[circuit_.registers[i].now] = i;
    for (std::size_t i = 0; i < graph.signals.size(); ++i) signals_[graph.signals[i]] = i;
  }

  Conclusion run() {
    for (const ControlGraph::Fault& fault : graph_.faults)
      start(fault.transition, yes, oldest(fault.transition), &fault.text);
    for (int index = 0; index < std::ssize(graph_.transitions); ++index) start_from_results(index);
    for (std::size_t next = 0; next < claims_.size() && !is_over(); ++next) step_back(static_cast<int>(next));
    for (const Question& question : hard_) {
      if (search_.patient && !found_) settle(question, true);
    }
    if (!hard_.empty() && !search_.patient) give_up("a question was too hard for the solver");
    conclusion_.methods = decider_.methods;
    conclusion_.wrong = found_ ? Answer::possible : conclusion_.reason.empty() ? Answer::impossible : Answer::unknown;
    return conclusion_;
  }

 private:
  // "This condition does not hold at the start of this transition's cycle, or of any other from its state."
  struct Claim {
    Bit condition = no;
    Followed followed;
    int transition = 0;
    int later = none;  // The claim that it was derived from.
    int generation = 0, depth = 0;
    const std::string* fault = nullptr;
  };
  struct Facts {
    std::vector<std::size_t> registers, signals;  // That it depends on; that their next values depend on.
    int generation = 0;                           // The first whose variables are not in it.
    bool reads_inputs = false, refuted = false, tried = false;
    std::map<std::vector<int>, Bit> earlier;
  };
  struct Question {
    Bit function = no;
    int claim = 0;
  };

  void give_up(const std::string& reason) {
    if (conclusion_.reason.empty()) conclusion_.reason = reason;
  }

  bool is_over() {
    if (found_) return true;
    const bool late = search_.deadline.passed();
    const bool large = facts_.size() > search_.most_conditions || logic_.size() > most_nodes;
    if (late || large) give_up(late ? "the time ran out" : "the results depend on too many different histories");
    return late || large;
  }

  [[nodiscard]] const Cycle& cycle_of(int transition) const {
    return graph_.cycles[graph_.transitions[transition].cycle];
  }
  [[nodiscard]] Followed oldest(int transition) const {
    return cycle_of(transition).started > 0 ? Followed{.index = 0} : Followed();
  }

  Rewriter in_cycle(int transition, Followed followed, int generation) {
    Rewriter rewriter(logic_, logic_);
    environment_.drive(rewriter, cycle_of(transition), followed, generation);
    graph_.apply(rewriter, graph_.transitions[transition].mode);
    return rewriter;
  }

  // What it takes of the data for a transition to happen.
  Bit guard(Rewriter& rewriter, int transition) {
    const std::vector<bool>& mode = graph_.modes[graph_.transitions[transition].mode];
    Bit all = yes;
    for (std::size_t i = 0; i < graph_.guards.size(); ++i)
      all = logic_.and_gate(all, rewriter(graph_.guards[i]) ^ constant_bit(!mode[graph_.signals.size() + i]));
    return all;
  }

  void start(int transition, Bit condition, Followed followed, const std::string* fault = nullptr) {
    if (!graph_.guards.empty()) {
      Rewriter rewriter = in_cycle(transition, followed, 0);
      condition = logic_.and_gate(condition, guard(rewriter, transition));
    }
    add({.condition = condition, .followed = before(transition, followed), .transition = transition, .fault = fault});
  }

  // By the number of the case that they belong to.
  [[nodiscard]] std::map<int, std::vector<Shown>> shown_in(const Cycle& cycle) const {
    std::map<int, std::vector<Shown>> shown;
    for (std::size_t output = 0; output < cycle.outputs.size(); ++output) {
      const int count = environment_.protocol.output_beats(output);
      const Circuit::Port& port = circuit_.outputs[output];
      const auto show = [&](int delay, Shown one) {
        const int beat = cycle.outputs[output].beats[delay];
        one.beat = std::max(beat, 0) % count;
        if (beat != junk) shown[beat == some_beat ? Followed::not_started : beat / count].push_back(std::move(one));
      };
      show(0, {.bits = {port.first, port.last}, .output = output});
      const std::vector<Field>& fields = environment_.design.binding.outputs[output].fields;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        for (std::size_t lane = 0; lane < fields[i].lanes.size(); ++lane)
          show(fields[i].delay_of(lane),
               {.bits = port.fields[i][lane], .field = &fields[i], .output = output, .lane = lane});
      }
    }
    return shown;
  }

  // Many transitions show the same bits under the same controls, so their conditions are kept by a key made of those.
  void start_from_results(int transition) {
    if (graph_.transitions[transition].to == none) return;
    for (auto& [index, shown] : shown_in(cycle_of(transition))) {
      const Followed followed{.index = index};
      ++conclusion_.results_shown;
      std::vector<int> key = environment_.signature(cycle_of(transition), followed);
      Word bits;
      for (const Shown& one : shown) {
        key.insert(key.end(), {static_cast<int>(one.output), static_cast<int>(one.lane), one.beat});
        bits.insert(bits.end(), one.bits.begin(), one.bits.end());
      }
      const auto [use, is_first] = shown_signals_.try_emplace(bits);
      if (is_first) use->second = signals_behind(bits);
      for (const std::size_t signal : use->second) key.push_back(mode_value(transition, signal));
      const auto [wrong, is_new] = wrong_.try_emplace({bits, key});
      if (is_new) {
        Rewriter rewriter = in_cycle(transition, followed, 0);
        for (Shown& one : shown) one.bits = rewriter(one.bits);
        wrong->second = search_.wrong(shown);
      }
      for (const auto& [condition, cut] : wrong->second) {
        if (!cut.empty()) cuts_.try_emplace(condition, cut);
        start(transition, condition, followed);
      }
    }
  }

  [[nodiscard]] int mode_value(int transition, std::size_t index) const {
    return graph_.modes[graph_.transitions[transition].mode][index] ? 1 : 0;
  }

  // The signals that these bits are made of. Notes whether an input, or an x, is behind them too.
  std::vector<std::size_t> signals_behind(Word bits, bool* reads_inputs = nullptr) const {
    std::vector<std::size_t> found;
    std::vector<bool> seen(logic_.size());
    while (!bits.empty()) {
      const Bit bit = uninverted(bits.back());
      bits.pop_back();
      if (seen[bit / 2]) continue;
      seen[bit / 2] = true;
      if (const auto signal = signals_.find(bit); signal != signals_.end()) {
        found.push_back(signal->second);
      } else if (logic_.node(bit).kind != Logic::Node::Kind::variable) {
        std::ranges::copy(logic_.operands(bit), std::back_inserter(bits));
      } else if (reads_inputs != nullptr && !registers_.contains(bit)) {
        *reads_inputs = true;
      }
    }
    return found;
  }

  Facts& facts_of(Bit condition) {
    const auto [entry, is_new] = facts_.try_emplace(condition);
    Facts& facts = entry->second;
    if (!is_new) return facts;
    Word next = graph_.guards;
    for (const Bit variable : logic_.support({&condition, 1})) {
      facts.generation = std::max(facts.generation, environment_.generation_of(variable) + 1);
      if (const auto found = registers_.find(variable); found != registers_.end()) {
        facts.registers.push_back(found->second);
        next.push_back(circuit_.registers[found->second].next);
      }
    }
    facts.signals = signals_behind(next, &facts.reads_inputs);
    for (std::size_t i = 0; i < graph_.guards.size(); ++i) facts.signals.push_back(graph_.signals.size() + i);
    return facts;
  }

  void add(Claim claim) {
    if (claim.condition == no) return;
    const int state = graph_.transitions[claim.transition].from;
    for (const Bit part : search_.cut_at_twins ? cut_at_twins(claim.condition) : Word{claim.condition}) {
      claim.condition = part;
      if (part != no && seen_.emplace(state, part, claim.followed).second) claims_.push_back(claim);
    }
  }

  [[nodiscard]] int started_in(int state) const {
    int started = 0;
    const std::vector<Protocol::Place>& inputs = graph_.states[state].protocol.inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const int count = environment_.protocol.input_beats(i);
      started = std::max(started, (inputs[i].beat + (inputs[i].waiting ? 1 : 0) + count - 1) / count);
    }
    return started;
  }

  // Two conditions, of which one holds wherever this one does.
  const Word& cut_at_twins(Bit condition) {
    const auto [entry, is_new] = parts_.try_emplace(condition);
    if (!is_new) return entry->second;
    const Word support = logic_.support({&condition, 1});
    Rewriter alike(logic_, logic_);
    Word differences;
    for (const auto& [own, original] : circuit_.twins) {
      if (!std::ranges::binary_search(support, own)) continue;
      alike.replace(own, original);
      differences.push_back(logic_.xor_gate(own, original));
    }
    return entry->second = {any(logic_, differences), alike(condition)};
  }

  void step_back(int index) {
    const Claim claim = claims_[index];
    Facts& facts = facts_of(claim.condition);
    // Where control depends on data, the way back to the followed case's start says more about it.
    if (facts.registers.empty() && (graph_.guards.empty() || claim.followed.index == Followed::not_started))
      return ask({.function = claim.condition, .claim = index});
    if (claim.depth >= search_.refute_from && !std::exchange(facts.tried, true))
      facts.refuted = decider_.is_plainly_impossible(logic_, claim.condition);
    if (facts.refuted) return;
    if (claim.depth > search_.deepest)
      return give_up(fmt::format("a result still depends on the registers {} steps earlier", search_.deepest));

    const ControlGraph::State& state = graph_.states[graph_.transitions[claim.transition].from];
    if (state.reached_by == none) ask({.function = through_reset(claim, facts, state), .claim = index});
    for (const int transition : state.incoming) add(over(transition, index));
  }

  // What a claim comes to before a transition into its state.
  Claim over(int transition, int index) {
    const Claim claim = claims_[index];
    Facts& facts = facts_of(claim.condition);
    const Cycle& cycle = cycle_of(transition);
    Followed followed = claim.followed;
    if (followed.index != Followed::not_started) followed.index += cycle.finished;
    const Bit condition = earlier(claim.condition, facts, transition, followed);
    if (followed.steady > 0 && (cycle.stalls & stall::enable) == 0) --followed.steady;
    const int depth = claim.depth + (condition != claim.condition ? 1 : 0);
    return {.condition = condition,
            .followed = before(transition, followed),
            .transition = transition,
            .later = index,
            .generation = facts.generation,
            .depth = depth,
            .fault = claim.fault};
  }

  // Before the cycle in which it was first offered, only a case's configuration is there.
  [[nodiscard]] Followed before(int transition, Followed followed) const {
    return followed.index < started_in(graph_.transitions[transition].from) ? followed
                                                                            : Followed{.steady = settle_cycles};
  }

  // The condition with each register's next value in its place. It too is kept, by the controls that it depends on.
  Bit earlier(Bit condition, Facts& facts, int transition, Followed followed) {
    std::vector<int> key =
        facts.reads_inputs ? environment_.signature(cycle_of(transition), followed) : std::vector<int>();
    for (const std::size_t signal : facts.signals) key.push_back(mode_value(transition, signal));
    const auto [entry, is_new] = facts.earlier.try_emplace(key);
    if (!is_new) return entry->second;
    Rewriter cycle = in_cycle(transition, followed, facts.generation);
    Rewriter back(logic_, logic_);
    bool changes = false;
    for (const std::size_t index : facts.registers) {
      const Circuit::Register& one = circuit_.registers[index];
      back.replace(one.now, cycle(one.next));
      changes |= cycle(one.next) != one.now;
    }
    const Bit moved = changes ? back(condition) : condition;
    entry->second = logic_.and_gate(moved, guard(cycle, transition));
    if (cuts_.contains(condition) && !cuts_.contains(entry->second)) cuts_[entry->second] = back(cuts_[condition]);
    return entry->second;
  }

  Bit through_reset(const Claim& claim, const Facts& facts, const ControlGraph::State& state) {
    const Word& values = environment_.after_reset(claim.followed.steady);
    Rewriter back(logic_, logic_);
    for (const std::size_t index : facts.registers) back.replace(circuit_.registers[index].now, values[index]);
    Bit condition = back(claim.condition);
    for (std::size_t i = 0; i < graph_.registers.size(); ++i)
      condition = logic_.and_gate(condition, values[graph_.registers[i]] ^ constant_bit(!state.registers[i]));
    return condition;
  }

  void ask(const Question& question) {
    if (found_ || !asked_.insert(question.function).second) return;
    const auto cut = cuts_.find(question.function);
    if (cut == cuts_.end() || !decider_.is_plainly_impossible(logic_, question.function, cut->second))
      settle(question, false);
  }

  void settle(const Question& question, bool patient) {
    const Decision decision = decider_.decide(logic_, question.function, patient);
    if (decision.answer == Answer::unknown && patient) give_up("the time ran out");
    if (decision.answer == Answer::unknown && !patient) hard_.push_back(question);
    if (decision.answer != Answer::possible) return;
    found_ = true;
    const std::string* fault = claims_[question.claim].fault;
    conclusion_.reason = fault != nullptr ? *fault : "";
    if (!is_provable(environment_.design.contract)) return;
    add_scenarios(question.claim, decision.witness);
    if (graph_.guards.empty()) return;
    // Where control depends on data, the cases before must also lead to this state.
    int claim = question.claim;
    const std::vector<int> path = graph_.path_to(graph_.transitions[claims_[claim].transition].from);
    for (auto transition = path.rbegin(); transition != path.rend(); ++transition) {
      claims_.push_back(over(*transition, claim));
      claim = static_cast<int>(claims_.size()) - 1;
    }
    const Decision whole = decider_.decide(logic_, claims_[claim].condition, false);
    if (whole.answer == Answer::possible) add_scenarios(claim, whole.witness);
  }

  void add_scenarios(int earliest, const Assignment& witness) {
    const Claim& first = claims_[earliest];
    Trail trail;
    for (const int transition : graph_.path_to(graph_.transitions[first.transition].from))
      trail.cycles.push_back({.cycle = &cycle_of(transition)});
    int finished = 0;
    for (const Trail::Entry& entry : trail.cycles) finished += entry.cycle->finished;
    for (int at = earliest; at != none; at = claims_[at].later) {
      const Claim& claim = claims_[at];
      trail.cycles.push_back({.cycle = &cycle_of(claim.transition), .generation = claim.generation});
      if (claim.followed.index != Followed::not_started) trail.followed = finished + claim.followed.index;
      finished += cycle_of(claim.transition).finished;
    }
    std::ranges::move(scenarios_of(environment_, trail, witness), std::back_inserter(conclusion_.scenarios));
  }

  Environment& environment_;
  Circuit& circuit_;
  Logic& logic_;
  const ControlGraph& graph_;
  const Search& search_;
  Decider decider_;
  std::map<Bit, std::size_t> registers_, signals_;
  std::map<Word, std::vector<std::size_t>> shown_signals_;
  std::map<std::pair<Word, std::vector<int>>, std::vector<Wrong>> wrong_;
  std::map<Bit, Facts> facts_;
  std::map<Bit, Word> parts_, cuts_;
  std::deque<Claim> claims_;
  std::set<std::tuple<int, Bit, Followed>> seen_;
  std::set<Bit> asked_;
  std::vector<Question> hard_;
  bool found_ = false;
  Conclusion conclusion_;
};

}  // namespace

Conclusion trace_back(Environment& environment, const ControlGraph& graph, const Search& search) {
  return Tracer(environment, graph, search).run();
}

}  // namespace bitexact::formal
