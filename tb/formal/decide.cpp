#include "tb/formal/decide.hpp"

#include "tb/formal/products.hpp"
#include "tb/support/process.hpp"
#include "tb/support/random.hpp"

namespace bitexact::formal {
namespace {

// In conflicts of the solver and in evaluated gates, so that only the deadline depends on the machine.
constexpr int few_conflicts = 2000, conflicts_before_split = 30000, conflicts_when_impatient = 100000;
constexpr double gates_before_sat = 3e7, gates_after_sat = 2e10;
constexpr int random_rounds = 24;
constexpr std::size_t most_split_variables = 9;

std::optional<Assignment> witness_in(const Simulation& simulation, Bit function) {
  if (simulation[function] == 0) return std::nullopt;
  return simulation.assignment(std::countr_zero(simulation[function]));
}

// Neighbouring variables are mostly bits of one number, so runs of equal bits give small numbers, limits and ties.
std::optional<Assignment> guess(Simulation& simulation, Bit function) {
  Random random(1);
  for (int round = 0; round < random_rounds; ++round) {
    std::uint64_t values = random.next();
    for (const Bit variable : simulation.variables()) {
      std::uint64_t flips = random.next();
      for (int i = 0; i < round % 4; ++i) flips &= random.next();
      simulation.set(variable, values ^= flips);
    }
    simulation.run();
    if (auto witness = witness_in(simulation, function)) return witness;
  }
  return std::nullopt;
}

Decision enumerate(Simulation& simulation, Bit function, double most_gates, double deadline) {
  constexpr std::array<std::uint64_t, 6> columns{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                                 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  const std::vector<Bit>& variables = simulation.variables();
  const std::size_t outer = variables.size() - std::min(variables.size(), columns.size());
  if (outer > 40 || static_cast<double>(simulation.cost()) * static_cast<double>(1ULL << outer) > most_gates) return {};
  for (std::uint64_t count = 0; count >> outer == 0; ++count) {
    if (count % 1024 == 0 && seconds_now() > deadline) return {};
    for (std::size_t i = 0; i < variables.size(); ++i)
      simulation.set(variables[i], i < outer ? 0 - (count >> i & 1) : columns.at(i - outer));
    simulation.run();
    if (auto witness = witness_in(simulation, function)) return {Answer::possible, *witness};
  }
  return {Answer::impossible};
}

Decision solved(const WithoutProducts& question, int most_conflicts, double deadline) {
  Sat sat(question.logic, deadline);
  sat.require(question.bit);
  const Answer answer = sat.solve({}, most_conflicts);
  return {answer, answer == Answer::possible ? sat.assignment() : Assignment()};
}

}  // namespace

Decision Decider::decide(const Logic& logic, Bit function, bool patient) {
  Logic own;
  const Bit copied = Rewriter(logic, own)(function);
  return decide_from(own, copied, 0, patient);
}

bool Decider::is_plainly_impossible(const Logic& logic, Bit function) const {
  Simulation simulation(logic, {&function, 1});
  return !guess(simulation, function) &&
         solved({logic, function, {}, deadline_}, few_conflicts, deadline_).answer == Answer::impossible;
}

Decision Decider::decide_from(const Logic& logic, Bit function, std::size_t first_split, bool patient) {
  if (function == no) return ++methods.by_structure, Decision{Answer::impossible};
  Simulation simulation(logic, {&function, 1});
  if (auto witness = guess(simulation, function)) return {Answer::possible, *witness};
  const auto by_enumeration = [&](double most_gates) {
    Decision decision = enumerate(simulation, function, most_gates, deadline_);
    methods.by_enumeration += decision.answer == Answer::impossible ? 1 : 0;
    return decision;
  };
  Decision decision = by_enumeration(gates_before_sat);
  if (decision.answer != Answer::unknown) return decision;

  const auto matters = [&](const Split& setting) {
    return setting.variables.size() <= most_split_variables &&
           std::ranges::any_of(simulation.variables(),
                               [&](Bit bit) { return std::ranges::count(setting.variables, logic.node(bit).a) > 0; });
  };
  std::size_t next = first_split;
  while (next < splits_.size() && !matters(splits_[next])) ++next;
  if (next < splits_.size()) {
    if (!splits_[next].changes_operands) decision = by_sat(logic, function, conflicts_before_split);
    return decision.answer == Answer::unknown ? split(logic, function, next, patient) : decision;
  }
  decision = by_sat(logic, function, conflicts_when_impatient);
  if (decision.answer == Answer::unknown && patient) decision = by_enumeration(gates_after_sat);
  if (decision.answer == Answer::unknown && patient) decision = by_sat(logic, function, no_limit);
  return decision;
}

Decision Decider::split(const Logic& logic, Bit function, std::size_t index, bool patient) {
  const std::vector<Name>& names = splits_[index].variables;
  methods.split_on.insert(splits_[index].name);
  Logic parts;
  std::set<Bit> seen;  // Several assignments may stand for one value.
  Answer answer = Answer::impossible;
  for (std::size_t value = 0; value >> names.size() == 0; ++value) {
    Assignment ones;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if ((value >> i & 1) != 0) ones.insert(names[i]);
    }
    Rewriter fixed(logic, parts);
    fixed.for_variable = [&](Bit variable) -> std::optional<Bit> {
      const Name name = logic.node(variable).a;
      return std::ranges::count(names, name) > 0 ? std::optional(constant_bit(ones.contains(name))) : std::nullopt;
    };
    const Bit part = fixed(function);
    if (!seen.insert(part).second) continue;
    Decision decision = seconds_now() > deadline_ ? Decision() : decide_from(parts, part, index + 1, patient);
    if (decision.answer == Answer::possible) return decision.witness.merge(ones), decision;
    if (decision.answer == Answer::unknown) answer = Answer::unknown;
  }
  return {answer};
}

Decision Decider::by_sat(const Logic& logic, Bit function, int most_conflicts) {
  const WithoutProducts cut(logic, function, {}, deadline_);
  Decision decision = solved(cut, most_conflicts, deadline_);
  if (decision.answer == Answer::impossible) ++(cut.products.empty() ? methods.by_sat : methods.by_sat_with_cut);
  if (decision.answer != Answer::possible || value_of(logic, {function}, decision.witness) != 0) return decision;

  for (const Wide& operand : promising_operands(cut, decision.witness)) {
    decision =
        solved({logic, function, {Treatment::Kind::pinned, operand}, deadline_}, conflicts_before_split, deadline_);
    if (decision.answer == Answer::possible) return decision;
  }
  decision = solved({logic, function, {Treatment::Kind::gates}, deadline_},
                    most_conflicts == no_limit ? no_limit : few_conflicts, deadline_);
  methods.by_sat += decision.answer == Answer::impossible ? 1 : 0;
  methods.cut_too_coarse |= decision.answer == Answer::unknown;
  return decision;
}

}  // namespace bitexact::formal
