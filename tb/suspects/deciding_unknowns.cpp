// A model gives every x its value at once. The interpreter can give each line its own: it first repeats the model's run
// with every x and register at zero, and then sets the x of one line after another to ones.
#include "tb/suspects/deciding_unknowns.hpp"

#include "tb/sim/player.hpp"
#include "tb/suspects/interpreter.hpp"
#include "tb/suspects/term_edits.hpp"

namespace bitexact {
namespace {

constexpr std::uint64_t most_steps_for_unknowns = 50'000'000;
constexpr int index_bits = 64, widest_unknown = 128;

using OnesByLine = std::map<Origin, bool>;

Term of_two(Op op, int bits, Term left, Term right) {
  return {.op = op, .bits = bits, .operands = {std::move(left), std::move(right)}};
}

// Verilator cuts an index to the bits that its range needs, with a select that has the place of the index itself.
Term whole_index(const Term& select) {
  Term index = select.operands[1];
  if (index.is(Op::select) && index.origin == index.operands[0].origin) index = Term(index.operands[0]);
  wrap(index, Op::extend, index_bits);
  return index;
}

void replace_where(Term& term, Term condition, bool ones) {
  const int bits = term.bits;
  Term value = constant_term(ones ? low_mask(bits) : 0, bits);
  term = {.op = Op::choose, .bits = bits, .operands = {std::move(condition), std::move(value), std::move(term)}};
}

void define_select(Term& term, const OnesByLine& lines) {
  const Term chain = term;
  for (const Term* select = &chain; select->is(Op::select); select = select->operands.data()) {
    const auto line = lines.find(select->origin.whole_line());
    if (line == lines.end()) continue;
    const Term size = constant_term(select->operands[0].bits / select->stride, index_bits);
    if (select == &chain && !select->is_element && line->second) {
      // A part may hang over the top.
      Term inside = of_two(Op::subtract, index_bits, size, whole_index(*select));
      wrap(term, Op::bit_or, term.bits,
           {of_two(Op::shift_left, term.bits, constant_term(low_mask(term.bits), term.bits), std::move(inside))});
    }
    replace_where(term, of_two(Op::at_least, 1, whole_index(*select), size), line->second);
  }
}

// Gives each x that is read on those lines a value of all zeros or all ones.
void define_unknowns(Term& term, const OnesByLine& lines) {
  Term* link = &term;
  for (; link->is(Op::select); link = link->operands.data()) define_unknowns(link->operands[1], lines);
  for (Term& operand : link->operands) {
    define_unknowns(operand, lines);
    if (link->assigns()) break;  // Its target is not read.
  }
  if (term.bits > widest_unknown) return;
  if (term.is(Op::select)) return define_select(term, lines);
  const auto line = lines.find(term.origin.whole_line());
  if (line == lines.end() || !term.is(Op::divide, Op::modulo)) return;
  const Term& divisor = term.operands[1];
  replace_where(term, of_two(Op::equal, 1, divisor, constant_term(0, divisor.bits)), line->second);
}

auto gist_of(const Outcome& outcome) {
  return std::tuple(outcome.fault.has_value(), outcome.mismatch.has_value(), outcome.case_in_run,
                    outcome.mismatch ? outcome.mismatch->got : Wide{0});
}

std::optional<FlatDesign> interpretable(const Design& design) {
  try {
    FlatDesign flat = flatten(design);
    return flat.is_complete ? std::optional(std::move(flat)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

NetlistLines deciding_unknowns(const Design& design, const ModelInterface& model, Scenario scenario) {
  const std::optional<FlatDesign> flat = interpretable(design);
  if (!flat) return {};
  OnesByLine zeros;
  for (const auto& place : design.netlist.unknowns) zeros[origin_of(design, *flat, place)] = false;

  scenario.power_up = power_up_zeros;
  const auto real = gist_of(Player(design, model).play(scenario));
  FlatDesign defined;
  Interpretation job{.design = &defined,
                     .ports = port_variables(design, *flat),
                     .start = Snapshot(flat->variables.size()),
                     .most_steps = most_steps_for_unknowns};
  Player player(design, interpreter_for(job));
  const auto differs_with = [&](const OnesByLine& lines) {
    defined = *flat;
    job.steps += defined.terms;
    for (Process& process : defined.processes) define_unknowns(process.body, lines);
    return gist_of(player.play(scenario)) != real;
  };
  if (differs_with(zeros)) return {};

  NetlistLines deciding;
  for (const auto& place : design.netlist.unknowns) {
    OnesByLine lines = zeros;
    lines[origin_of(design, *flat, place)] = true;
    const bool differs = differs_with(lines);
    if (job.steps > job.most_steps) break;
    if (differs) deciding.insert(place);
  }
  return deciding;
}

}  // namespace bitexact
