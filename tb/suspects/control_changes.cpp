// Changes that add what a design may lack: a reset, or a condition.
#include "tb/support/text.hpp"
#include "tb/suspects/changes.hpp"
#include "tb/suspects/term_edits.hpp"

namespace bitexact {
namespace {

void add_registers(const Term& target, std::set<int>& variables) {
  if (target.base().is(Op::variable)) variables.insert(target.base().variable);
  if (!target.is(Op::concat)) return;
  for (const Term& part : target.operands) add_registers(part, variables);
}

std::set<int> targets_in(const Term& statement) {
  std::set<int> variables;
  for_each_term(statement, [&](const Term& term) {
    if (term.assigns()) add_registers(term.operands[1], variables);
  });
  return variables;
}

// A nonblocking assignment at the end of a block overrules those before it.
void reset_to(FlatDesign& design, const Origin& declared, int reset, bool ones) {
  for (Process& process : design.processes) {
    if (process.kind != Process::Kind::clocked) continue;
    for (const int id : targets_in(process.body)) {
      const Variable& variable = design.variables[id];
      if (variable.origin != declared) continue;
      Term value = constant_term(0, 1);
      if (ones) wrap(value, Op::invert, variable.bits);
      const Term assignment{.op = Op::delay, .operands = {value, design.reference(id)}};
      process.body.operands.push_back({.op = Op::branch, .operands = {design.reference(reset), assignment, Term{}}});
    }
  }
}

// The assignments of that site take place only while the nearest flag of that name is set, or in reset.
void wait_for(FlatDesign& design, int site, const std::string& name, int reset) {
  std::map<std::string, int> flags;  // By scope.
  for (int id = 0; id < std::ssize(design.variables); ++id) {
    if (design.variables[id].name == name) flags[design.variables[id].scope] = id;
  }
  edit_terms(design, [&](Term& term) {
    if (term.site != site || !term.assigns()) return;
    std::string scope = design.variables[*targets_in(term).begin()].scope;
    while (!flags.contains(scope) && scope.find('.') != std::string::npos) scope.resize(scope.rfind('.'));
    if (!flags.contains(scope)) return;
    Term condition = design.reference(flags.at(scope));
    if (term.is(Op::assign)) return wrap(term.operands[0], Op::bit_and, 1, {condition});
    if (reset >= 0) wrap(condition, Op::bit_or, 1, {design.reference(reset)});
    term = {.op = Op::branch, .operands = {condition, term, Term{}}};
  });
}

}  // namespace

std::vector<Change> added_resets(const FlatDesign& design) {
  const int reset = design.find("reset");
  struct Register {
    std::string name;
    Origin assignment;
  };
  std::map<Origin, Register> registers;  // By declaration.
  for (const Process& process : design.processes) {
    if (process.kind != Process::Kind::clocked || reset < 0) continue;
    for_each_term(process.body, [&](const Term& term) {
      if (!term.is(Op::delay) || !term.origin.is_users()) return;
      for (const int id : targets_in(term))
        registers[design.variables[id].origin] = {.name = design.variables[id].name, .assignment = term.origin};
    });
  }
  std::vector<Change> changes;
  for (const auto& [declared, one] : registers) {
    for (const bool ones : {false, true}) {
      changes.push_back(
          {.kind = Change::Kind::reset,
           .origin = one.assignment,
           .says = fmt::format("with {} {} by reset", one.name, ones ? "set" : "cleared"),
           .declarations = {declared},
           .apply = [=, origin = declared](FlatDesign& changed) { reset_to(changed, origin, reset, ones); }});
    }
  }
  return changes;
}

std::vector<Change> added_conditions(const FlatDesign& design) {
  std::map<int, std::set<std::string>> flags;  // By file.
  for (const Variable& variable : design.variables) {
    if (variable.bits == 1 && !variable.is_parameter) flags[variable.origin.file].insert(variable.name);
  }
  std::set<int> sites;
  std::vector<Change> changes;
  for (const Process& process : design.processes) {
    for_each_term(process.body, [&](const Term& term) {
      const bool can_wait = term.is(Op::delay) || (term.is(Op::assign) && term.operands[1].bits == 1);
      if (!can_wait || !term.origin.is_users() || targets_in(term).empty() || !sites.insert(term.site).second) return;
      for (const std::string& name : flags[term.origin.file]) {
        changes.push_back({.kind = Change::Kind::control,
                           .origin = term.origin,
                           .says = fmt::format("with {} as a further condition", name),
                           .is_blunt = true,
                           .apply = [site = term.site, name, reset = design.find("reset")](FlatDesign& changed) {
                             wait_for(changed, site, name, reset);
                           }});
      }
    });
  }
  return changes;
}

}  // namespace bitexact
