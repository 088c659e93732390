// Changes to the declarations of variables and parameters, with what follows from them in each expression.
#include "tb/support/text.hpp"
#include "tb/suspects/changes.hpp"
#include "tb/suspects/term_edits.hpp"

namespace bitexact {
namespace {

using VariableSet = std::set<int>;

constexpr int much_wider = 16;

// A cast and an extension look alike in the tree, so how far a variable's sign reaches is not known.
enum class Reach { own_operators, signed_neighbours, whole_expression };

bool is_one_of(const Term& term, const VariableSet& variables) {
  return term.is(Op::variable) ? variables.contains(term.variable)
                               : term.is_element && is_one_of(term.operands[0], variables);
}

// Down to the operands that share the term's context.
void spread_sign(Term& term, bool is_signed, Reach reach) {
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    Term& inner = term.operands[i];
    if (!shares_context(term, i) || inner.compares()) continue;
    const bool is_spared =
        reach == Reach::signed_neighbours && inner.is(Op::extend) && inner.operands[0].has_signed_type != is_signed;
    if (depends_on_sign(inner) && !is_spared) inner.is_signed = is_signed;
    spread_sign(inner, is_signed, reach);
  }
}

// Whether the term's sign follows from that of one of the variables.
bool change_sign(Term& term, const VariableSet& variables, bool is_signed, Reach reach) {
  if (is_one_of(term, variables)) return true;
  bool follows = false;
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    const bool is_cut = term.is(Op::select) && i == 0 && !term.operands[0].base().is(Op::variable);
    follows |= change_sign(term.operands[i], variables, is_signed, reach) &&
               (shares_context(term, i) || term.is(Op::extend) || is_cut);
  }
  if (!follows) return false;
  if (depends_on_sign(term)) term.is_signed = is_signed;
  if (reach != Reach::own_operators) spread_sign(term, is_signed, reach);
  return !term.compares();
}

// Verilator has written the width of every term into the tree. So the new one is carried outwards from each reference,
// operands first, as elaboration would do it: through concatenations, and to all that shares a context with it.
void change_width(FlatDesign& design, const VariableSet& variables, int more) {
  edit_terms(design, [&](Term& term) {
    if (is_one_of(term, variables)) {
      const int element = design.variables[term.base().variable].element_bits;
      term.bits = term.bits / element * (element + more);
      if (term.is_element) term.stride = term.bits;
      return;
    }
    refit(term);
    if (term.assigns() && is_one_of(term.operands[1], variables)) {
      resize(term.operands[0], std::max(term.operands[0].bits, term.operands[1].bits));
      return;
    }
    // The expression around it is as wide as its widest operand.
    int widest = 0;
    for (std::size_t i = 0; i < term.operands.size(); ++i)
      widest = std::max(widest, shares_context(term, i) ? term.operands[i].bits : 0);
    if (term.assigns()) widest = term.operands[1].bits;
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      Term& operand = term.operands[i];
      if (!(shares_context(term, i) || (term.assigns() && i == 0)) || operand.bits >= widest) continue;
      const bool is_bare = operand.is(Op::variable);
      resize(operand, widest);
      // $signed() leaves no trace in the tree but the sign of the operator.
      if (is_bare && depends_on_sign(term)) operand.is_signed = term.is_signed;
    }
    if (!term.compares() && !term.assigns()) term.bits = std::max(term.bits, widest);
  });
  for (const int id : variables) {
    Variable& variable = design.variables[id];
    variable.bits = variable.bits / variable.element_bits * (variable.element_bits + more);
    variable.element_bits += more;
  }
}

// Those that have a say in the width of the operation.
void add_sizing_variables(const Term& operation, VariableSet& found) {
  if (operation.compares()) return;
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const Term& operand = operation.operands[i];
    if (!shares_context(operation, i)) continue;
    if (operand.is(Op::variable) || (operand.is_element && operand.base().is(Op::variable)))
      found.insert(operand.base().variable);
    add_sizing_variables(operand, found);
  }
}

// Those whose width seems to be that of an operation, which is then extended or joined to other bits. A size cast,
// which the tree does not show, may hold the operation at that width whatever the variable's.
VariableSet under_hidden_casts(const FlatDesign& design) {
  VariableSet found;
  for (const Process& process : design.processes) {
    for_each_term(process.body, [&](const Term& term) {
      if (!term.is(Op::extend, Op::concat)) return;
      for (const Term& part : term.operands) add_sizing_variables(part, found);
    });
  }
  return found;
}

void add_declaration_changes(const FlatDesign& design, const VariableSet& variables, const std::string& names,
                             const VariableSet& maybe_cast, std::vector<Change>& changes) {
  const Variable& first = design.variables[*variables.begin()];
  for (const Reach reach : {Reach::own_operators, Reach::signed_neighbours, Reach::whole_expression}) {
    // An unsigned neighbour keeps its extension, whatever this variable becomes.
    if (reach == Reach::whole_expression && !first.is_signed) continue;
    changes.push_back({.kind = Change::Kind::sign,
                       .origin = first.origin,
                       .says = fmt::format("with {} {}", names, first.is_signed ? "unsigned" : "signed"),
                       .apply = [=, is_signed = !first.is_signed](FlatDesign& changed) {
                         for (Process& process : changed.processes)
                           change_sign(process.body, variables, is_signed, reach);
                       }});
  }
  if (std::ranges::any_of(variables, [&](int id) { return maybe_cast.contains(id); })) return;
  const bool has_input = std::ranges::any_of(variables, [&](int id) { return design.variables[id].is_top_input; });
  for (const int more : {1, much_wider, -1}) {
    if (more > 0 && has_input) continue;  // What its further bits carry would be the design file's choice.
    changes.push_back(
        {.kind = Change::Kind::width,
         .origin = first.origin,
         .says = fmt::format("with {} {} {}", names, counted(std::abs(more), "bit"), more > 0 ? "wider" : "narrower"),
         .apply = [=](FlatDesign& changed) { change_width(changed, variables, more); }});
  }
}

// Verilator has folded the parameter into the constants. Those that still have its value, on its lines, are taken for
// it.
void change_constants(FlatDesign& design, const std::set<Origin>& lines, Uint128 from, Uint128 to) {
  edit_terms(design, [&](Term& term) {
    if (term.is(Op::constant) && term.constant == (from & low_mask(term.bits)) &&
        lines.contains(term.origin.whole_line()))
      term.constant = to & low_mask(term.bits);
  });
}

void add_parameter_changes(const FlatDesign& design, const Variable& parameter, const std::set<Origin>& lines,
                           std::vector<Change>& changes) {
  VariableSet sized;
  for (int id = 0; id < std::ssize(design.variables); ++id) {
    const Variable& variable = design.variables[id];
    if (!variable.is_parameter && variable.element_bits > 1 && lines.contains(variable.origin.whole_line()))
      sized.insert(id);
  }
  const Uint128 value = parameter.value;
  const Uint128 top_bit = Uint128{1} << (std::clamp(parameter.bits, 1, 128) - 1);
  const auto add = [&](const char* how, std::function<void(FlatDesign&)> apply) {
    changes.push_back({.kind = Change::Kind::number,
                       .origin = parameter.origin,
                       .says = fmt::format("with {} {}", parameter.name, how),
                       .apply = std::move(apply)});
  };
  for (const int more : {1, -1}) {
    add(more > 0 ? "one higher" : "one lower", [=](FlatDesign& changed) {
      change_constants(changed, lines, value, value + more);
      change_width(changed, sized, more);
    });
  }
  for (const Uint128 other : {value << 1, value << 1 | 1, value >> 1, value ^ top_bit, ~value})
    add("at another value", [=](FlatDesign& changed) { change_constants(changed, lines, value, other); });
}

}  // namespace

std::vector<Change> changes_to_parameters(const FlatDesign& design, const ParameterUses& uses) {
  std::set<std::pair<Origin, Uint128>> seen;
  std::vector<Change> changes;
  for (const Variable& variable : design.variables) {
    const auto lines = uses.find(variable.origin.whole_line());
    if (variable.is_parameter && lines != uses.end() && seen.emplace(variable.origin, variable.value).second)
      add_parameter_changes(design, variable, lines->second, changes);
  }
  return changes;
}

std::vector<Change> changes_to_declarations(const FlatDesign& design) {
  std::map<Origin, std::map<std::string, VariableSet>> lines;
  for (int id = 0; id < std::ssize(design.variables); ++id) {
    const Variable& variable = design.variables[id];
    if (variable.origin.is_users() && !variable.is_parameter && variable.element_bits > 1)
      lines[variable.origin.whole_line()][variable.name].insert(id);
  }
  const VariableSet maybe_cast = under_hidden_casts(design);
  std::vector<Change> changes;
  for (const auto& [line, names] : lines) {
    VariableSet all;
    for (const auto& [name, variables] : names) {
      add_declaration_changes(design, variables, fmt::format("'{}'", name), maybe_cast, changes);
      all.insert(variables.begin(), variables.end());
    }
    if (names.size() > 1) add_declaration_changes(design, all, "its variables", maybe_cast, changes);
  }
  return changes;
}

}  // namespace bitexact
