#include "tb/formal/decide.hpp"

#include "golden/contract.hpp"
#include "tb/formal/merge.hpp"

namespace bitexact::formal {
namespace {

// In conflicts of the solver and in evaluated gates, so that only the deadline depends on the machine.
constexpr int first_conflicts = 1000, few_conflicts = 3000, some_conflicts = 30000;
constexpr double gates_before_sat = 3e7, gates_after_sat = 2e10;
constexpr int random_rounds = 24;
constexpr std::size_t most_split_variables = 9;

std::optional<Assignment> guess(Simulation& simulation, Bit function) {
  for (int round = 0; round < random_rounds; ++round) {
    run_random_round(simulation, round);
    if (auto witness = simulation.witness(function)) return witness;
  }
  return std::nullopt;
}

Decision counted_as(std::size_t& count, Decision decision) {
  count += decision.answer == Answer::impossible ? 1 : 0;
  return decision;
}

Decision solved_after_merging(const Logic& logic, Bit function, Logic& merged, Bit& merged_function,
                              Deadline deadline) {
  Decision decision = solve(logic, function, first_conflicts, deadline);
  if (decision.answer != Answer::unknown) return decision;
  merged_function = merge_equal_gates(logic, function, merged, deadline);
  return solve(merged, merged_function, few_conflicts, deadline);
}

}  // namespace

Decision Decider::decide(const Logic& logic, Bit function, bool patient) {
  patient_ = patient;
  Logic own;
  const Bit copied = Rewriter(logic, own)(function);
  return decide_from(own, copied, 0);
}

bool Decider::is_plainly_impossible(const Logic& logic, Bit function, const Word& loosened) {
  Logic own;
  Rewriter copy(logic, own);
  for (const Bit bit : loosened) {
    if (!is_constant(bit)) copy.replace(bit, own.new_variable());
  }
  const Bit copied = copy(function);
  Simulation simulation(own, {&copied, 1});
  if (guess(simulation, copied)) return false;
  const WithoutProducts cut(own, copied, {}, deadline_);
  const int most_conflicts = loosened.empty() ? few_conflicts : some_conflicts;
  const bool refuted =
      counted_as(methods.by_sat, solve(cut.logic, cut.bit, most_conflicts, deadline_)).answer == Answer::impossible;
  methods.cut |= refuted && !cut.products.empty();
  return refuted;
}

// The methods are tried from the cheapest to the dearest: random values, enumeration of a small space, SAT with each
// product cut, the same for each value of one setting, and at last enumeration or SAT with true multipliers.
//
// Each answer is sound by itself. `possible` always comes with a witness that holds with the true products: one that
// was found with them cut is only a hint, and is confirmed or dropped. `impossible` comes from an exact method, or from
// the cut, which gives a product more values than it can have and so can only add ways to be 1. A split is impossible
// only if every value of the setting is. Whatever runs out of its budget is `unknown`, never a proof.
Decision Decider::decide_from(const Logic& logic, Bit function, std::size_t first_split) {
  if (function == no) return counted_as(methods.by_structure, {.answer = Answer::impossible});
  Simulation simulation(logic, {&function, 1});
  if (auto witness = guess(simulation, function)) return {.answer = Answer::possible, .witness = *witness};
  Decision decision = counted_as(methods.by_enumeration, enumerate(simulation, function, gates_before_sat, deadline_));
  if (decision.answer != Answer::unknown) return decision;

  const auto matters = [&](const Split& setting) {
    return setting.variables.size() <= most_split_variables &&
           std::ranges::any_of(simulation.variables(),
                               [&](Bit bit) { return std::ranges::count(setting.variables, logic.node(bit).a) > 0; });
  };
  std::size_t next = first_split;
  while (next < splits_.size() && !matters(splits_[next])) ++next;
  const bool can_split = next < splits_.size();
  if (can_split && splits_[next].changes_operands) return split(logic, function, next);

  Logic simpler;
  Bit simple = no;
  if (simulation.has_products()) {
    const WithoutProducts cut(logic, function, {}, deadline_);
    decision = decide_from(cut.logic, cut.bit, next);
    methods.cut |= decision.answer == Answer::impossible;
    if (decision.answer != Answer::possible) return decision;
    decision = with_true_products(logic, function, cut, decision.witness);
    if (decision.answer != Answer::unknown) return decision;
    // With the shift fixed, an operand that the design shifts first can be matched after all.
    if (can_split && splits_[next].name == name_of(Key::shift)) return split(logic, function, next);
    WithoutProducts exact(logic, function, {.kind = Treatment::Kind::gates}, deadline_);
    simpler = std::move(exact.logic);
    simple = exact.bit;
  } else {
    decision = counted_as(methods.by_sat, solved_after_merging(logic, function, simpler, simple, deadline_));
    if (decision.answer != Answer::unknown) return decision;
  }
  if (can_split && (patient_ || !simulation.has_products())) return split(simpler, simple, next);
  if (patient_)
    decision = counted_as(methods.by_enumeration, enumerate(simulation, function, gates_after_sat, deadline_));
  if (decision.answer != Answer::unknown) return decision;
  const int most_conflicts = patient_ ? no_limit : simulation.has_products() ? few_conflicts : some_conflicts;
  return counted_as(methods.by_sat, solve(simpler, simple, most_conflicts, deadline_));
}

Decision Decider::split(const Logic& logic, Bit function, std::size_t index) {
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
    Decision decision = deadline_.passed() ? Decision() : decide_from(parts, part, index + 1);
    if (decision.answer == Answer::possible) {
      decision.witness.merge(ones);
      return decision;
    }
    if (decision.answer == Answer::unknown) answer = Answer::unknown;
  }
  return {.answer = answer};
}

Decision Decider::with_true_products(const Logic& logic, Bit function, const WithoutProducts& cut,
                                     const Assignment& witness) {
  if (value_of(logic, {function}, witness) != 0) return {.answer = Answer::possible, .witness = witness};
  for (const Wide& operand : promising_operands(cut, witness)) {
    const WithoutProducts pinned(logic, function, {.kind = Treatment::Kind::pinned, .operand = operand}, deadline_);
    Decision decision = solve(pinned.logic, pinned.bit, some_conflicts, deadline_);
    if (decision.answer == Answer::possible) return decision;
  }
  methods.cut_too_coarse |= !deadline_.passed();
  return {};
}

}  // namespace bitexact::formal
