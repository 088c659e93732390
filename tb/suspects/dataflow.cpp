#include "tb/suspects/dataflow.hpp"

#include <queue>

namespace bitexact {
namespace {

// From a target back to what its statement reads,
constexpr Distance through_copy = 1, through_logic = 4, through_control = 7;
// and from a variable to the lines that have to do with it. A line that only passes bits on is seldom the wrong one.
constexpr Distance to_copy = 7, to_condition = 8, to_declaration = 3;

}  // namespace

Dataflow::Dataflow(const FlatDesign& design) : design_(design), drivers_(design.variables.size()) {
  for (const Process& process : design.processes) add_statement(process.body, {});
}

void Dataflow::add_statement(const Term& term, const Reads& conditions) {
  if (term.assigns()) {
    Assignment assignment{.origin = term.origin, .value = {.lines = {term.origin}}, .conditions = conditions};
    add_reads(term.operands[0], /*is_control=*/false, conditions, assignment.value);
    add_target(term.operands[1], conditions, assignment.value);
    assignments_.push_back(std::move(assignment));
    return;
  }
  Reads inner = conditions;
  for (const Term& operand : term.operands) {
    if (operand.is(Op::loop_test)) {
      add_reads(operand.operands[0], /*is_control=*/true, conditions, inner);
    } else if (term.is(Op::branch) && &operand == term.operands.data()) {
      add_reads(operand, /*is_control=*/true, conditions, inner);
    } else {
      add_statement(operand, inner);
    }
  }
}

// Of the assignment that is added next.
void Dataflow::add_target(const Term& target, const Reads& conditions, Reads& reads) {
  if (target.is(Op::variable)) {
    drivers_[target.variable].push_back(assignments_.size());
  } else if (target.is(Op::select)) {
    add_reads(target.operands[1], /*is_control=*/true, conditions, reads);
    add_target(target.operands[0], conditions, reads);
  } else {
    for (const Term& part : target.operands) add_target(part, conditions, reads);
  }
}

void Dataflow::add_reads(const Term& term, bool is_control, const Reads& conditions, Reads& reads) {
  if (term.is(Op::variable)) (is_control ? reads.control : reads.data).push_back(term.variable);
  reads.computes |= !term.is(Op::variable, Op::constant, Op::select, Op::call) && !term.is_statement();
  const Origin line = term.origin.whole_line();
  if (!term.is(Op::constant) && std::ranges::count(reads.lines, line) == 0) reads.lines.push_back(line);
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    if (term.is(Op::call) && i == 0) {
      add_statement(term.operands[0], conditions);
    } else {
      const bool steers = (term.is(Op::choose) && i == 0) || (term.is(Op::select) && i == 1);
      add_reads(term.operands[i], is_control || steers, conditions, reads);
    }
  }
}

// Dijkstra's algorithm, against the flow of data. The wrapper's own statements cost nothing.
std::vector<Distance> Dataflow::walk_back(const std::vector<int>& starts, const std::vector<bool>& is_right) const {
  using Step = std::pair<Distance, int>;
  std::vector<Distance> distances(drivers_.size(), unreached);
  std::priority_queue<Step, std::vector<Step>, std::greater<>> steps;
  const auto reach = [&](const std::vector<int>& variables, Distance distance) {
    for (const int variable : variables) {
      if (variable < 0 || distance >= distances[variable]) continue;
      distances[variable] = distance;
      steps.emplace(distance, variable);
    }
  };
  reach(starts, 0);
  while (!steps.empty()) {
    const auto [distance, variable] = steps.top();
    steps.pop();
    if (distance > distances[variable]) continue;
    const Distance from = distance + (!is_right.empty() && is_right[variable] ? behind_right : 0);
    for (const std::size_t driver : drivers_[variable]) {
      const auto& [origin, value, conditions] = assignments_[driver];
      const Distance step = value.computes ? through_logic : through_copy;
      reach(value.data, from + (origin.is_users() ? step : 0));
      reach(value.control, from + through_control);
      reach(conditions.control, from + through_control + through_logic);
    }
  }
  return distances;
}

std::map<Origin, Distance> Dataflow::lines_met(const std::vector<Distance>& distances,
                                               const std::vector<bool>& is_right) const {
  std::map<Origin, Distance> lines;
  const auto meet = [&](const Origin& origin, Distance distance) {
    if (!origin.is_users()) return;
    Distance& least = lines.try_emplace(origin.whole_line(), distance).first->second;
    least = std::min(least, distance);
  };
  for (std::size_t variable = 0; variable < distances.size(); ++variable) {
    if (distances[variable] == unreached) continue;
    meet(design_.variables[variable].origin, distances[variable] + to_declaration);
    const Distance from = distances[variable] + (!is_right.empty() && is_right[variable] ? behind_right : 0);
    for (const std::size_t driver : drivers_[variable]) {
      const Assignment& assignment = assignments_[driver];
      for (const Origin& line : assignment.value.lines) meet(line, from + (assignment.value.computes ? 0 : to_copy));
      for (const Origin& line : assignment.conditions.lines) meet(line, from + to_condition);
    }
  }
  return lines;
}

std::vector<Origin> Dataflow::declarations_on(const Origin& line) const {
  std::vector<Origin> declarations;
  for (const Process& process : design_.processes) {
    for_each_term(process.body, [&](const Term& term) {
      if (term.is(Op::select) && term.base().is(Op::variable) && term.origin.whole_line() == line)
        declarations.push_back(design_.variables[term.base().variable].origin);
    });
  }
  return declarations;
}

Origin Dataflow::made_at(int variable) const {
  const Assignment* best = nullptr;
  for (const std::size_t driver : drivers_[variable]) {
    const Assignment& one = assignments_[driver];
    if (one.origin.is_users() && (best == nullptr || one.value.data.size() > best->value.data.size())) best = &one;
  }
  return best == nullptr ? design_.variables[variable].origin : best->origin;
}

}  // namespace bitexact
