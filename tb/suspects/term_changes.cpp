// Changes to expressions and statements.
#include <map>

#include "tb/support/text.hpp"
#include "tb/suspects/changes.hpp"

namespace bitexact {
namespace {

using ChangeKind = Change::Kind;
using TermEdit = std::function<void(Term&)>;

// Those that can stand in each other's place.
const std::vector<std::map<Op, const char*>>& operator_families() {
  static const std::vector<std::map<Op, const char*>> families{
      {{Op::add, "+"}, {Op::subtract, "-"}, {Op::multiply, "*"}},
      {{Op::divide, "/"}, {Op::modulo, "%"}},
      {{Op::bit_and, "and"}, {Op::bit_or, "or"}, {Op::bit_xor, "xor"}},
      {{Op::shift_left, "<<"}, {Op::shift_right, ">>"}},
      {{Op::invert, "~"}, {Op::negate, "-"}},
      {{Op::all_ones, "&"}, {Op::any_one, "|"}, {Op::parity, "^"}},
      {{Op::equal, "=="},
       {Op::unequal, "!="},
       {Op::less, "<"},
       {Op::at_most, "<="},
       {Op::greater, ">"},
       {Op::at_least, ">="}}};
  return families;
}

void set_context_sign(Term& term, bool is_signed, bool spares_unsigned) {
  const bool is_spared = spares_unsigned && term.is(Op::extend) && !term.operands[0].has_signed_type;
  if (depends_on_sign(term) && !is_spared) term.is_signed = is_signed;
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    if (shares_context(term, i)) set_context_sign(term.operands[i], is_signed, spares_unsigned);
  }
}

int signs_in_context(const Term& term, bool is_signed) {
  int count = depends_on_sign(term) && term.is_signed == is_signed ? 1 : 0;
  for (std::size_t i = 0; i < term.operands.size(); ++i)
    count +=
        shares_context(term, i) && !term.operands[i].compares() ? signs_in_context(term.operands[i], is_signed) : 0;
  return count;
}

class TermChanges {
 public:
  explicit TermChanges(FlatDesign& design) : design_(design) {}

  std::vector<Change> list() && {
    for (Process& process : design_.processes) visit(process.body, Term{}, 0);
    return std::move(changes_);
  }

 private:
  void visit(Term& term, const Term& parent, std::size_t index) {
    for (std::size_t i = 0; i < term.operands.size(); ++i) visit(term.operands[i], term, i);
    if (!term.origin.is_users()) return;
    const auto [site, is_new] = sites_.try_emplace({term.origin, term.op, parent.op, index}, sites_.size());
    term.site = site->second;
    const bool is_target = parent.assigns() && index == 1, is_selected = parent.is(Op::select) && index == 0;
    if (!is_new || term.op >= Op::block) return;
    add_widths(term, parent, index);
    if (is_target || is_selected) return;
    add_operators(term);
    add_numbers(term, parent, index);
    if (depends_on_sign(term) || !shares_context(parent, index)) add_signs(term, parent, index);
  }

  void add(const Term& term, ChangeKind kind, std::string says, bool is_blunt, TermEdit edit) {
    Change change{.kind = kind, .origin = term.origin, .says = std::move(says), .is_blunt = is_blunt};
    for_each_term(term, [&](const Term& one) {
      if (one.is(Op::variable)) change.declarations.push_back(design_.variables[one.variable].origin);
    });
    change.apply = [site = term.site, edit = std::move(edit)](FlatDesign& design) {
      edit_terms(design, [&](Term& one) {
        if (one.site == site) edit(one);
        refit(one);
      });
    };
    changes_.push_back(std::move(change));
  }

  // Verilator may have turned a comparison around, so it is not named.
  void add_operators(const Term& term) {
    for (const auto& family : operator_families()) {
      if (!family.contains(term.op)) continue;
      for (const auto& [op, sign] : family) {
        if (op == term.op) continue;
        const std::string says = term.compares() ? "with another comparison"
                                                 : fmt::format("with '{}' in place of '{}'", sign, family.at(term.op));
        add(term, ChangeKind::operation, says, false, [other = op](Term& one) { one.op = other; });
        if (op == Op::shift_right || (term.is(Op::equal, Op::unequal) && op > Op::unequal)) {
          add(term, ChangeKind::operation, term.compares() ? says : "with '>>>' in place of '<<'", false,
              [other = op](Term& one) {
                one.op = other;
                one.is_signed = true;
              });
        }
        // Verilator moves a constant to the left of a sum.
        if (op == Op::subtract) {
          add(term, ChangeKind::operation, says, false, [](Term& one) {
            one.op = Op::subtract;
            std::swap(one.operands[0], one.operands[1]);
          });
        }
      }
      for (std::size_t kept = 0; kept < term.operands.size(); ++kept) {
        if (!shares_context(term, kept) || term.compares()) continue;
        const std::string says = fmt::format("without a '{}'", family.at(term.op));
        add(term, ChangeKind::operation, says, term.operands.size() > 1,
            [kept](Term& one) { one = Term(one.operands[kept]); });
      }
    }
    if (term.bits == 1 && !term.is(Op::invert, Op::constant) && !term.compares())
      add(term, ChangeKind::operation, "with a bit inverted", true, [](Term& one) { wrap(one, Op::invert, 1); });
  }

  void add_numbers(const Term& term, const Term& parent, std::size_t index) {
    const bool is_index = index == 1 && parent.is(Op::select), is_constant = term.is(Op::constant);
    const bool is_count = index == 1 && parent.is(Op::shift_left, Op::shift_right);
    const bool is_outcome = parent.assigns() || (parent.is(Op::choose) && index > 0);
    if (!is_constant && !((is_index || is_count || is_outcome) && term.bits > 1)) return;
    const char* noun = is_index ? "an index" : is_count ? "a shift" : is_constant ? "a constant" : "a value";
    for (const Op op : {Op::add, Op::subtract}) {
      const std::string says = fmt::format("with {} one {}", noun, op == Op::add ? "higher" : "lower");
      add(term, ChangeKind::number, says, !is_constant,
          [op, grows = is_count || (is_index && op == Op::add)](Term& one) {
            wrap(one, op, one.bits + (grows ? 1 : 0), {constant_term(1, one.bits)});
          });
    }
    if (term.bits == 1 || is_index || is_count) return;
    for (const Op op : {Op::negate, Op::invert}) {
      add(term, ChangeKind::number, fmt::format("with {} {}", noun, op == Op::negate ? "negated" : "inverted"), true,
          [op](Term& one) { wrap(one, op, one.bits); });
    }
    for (const Op op : {Op::shift_left, Op::shift_right}) {
      if (!is_constant) break;
      add(term, ChangeKind::number, op == Op::shift_left ? "with a constant doubled" : "with a constant halved", true,
          [op](Term& one) { wrap(one, op, one.bits, {constant_term(1, 1)}); });
    }
  }

  void add_signs(const Term& term, const Term& parent, std::size_t index) {
    const char* verb = term.is(Op::extend)        ? "extension"
                       : term.compares()          ? "comparison"
                       : term.is(Op::shift_right) ? "shift"
                                                  : "division";
    if (depends_on_sign(term)) {
      add(term, ChangeKind::sign, fmt::format("with {} {}", term.is_signed ? "an unsigned" : "a signed", verb), false,
          [](Term& one) { one.is_signed = !one.is_signed; });
    }
    if (shares_context(parent, index) && !term.compares()) return;
    for (const bool is_signed : {true, false}) {
      if (signs_in_context(term, !is_signed) < 2) continue;
      for (const bool spares_unsigned : {false, true}) {
        add(term, ChangeKind::sign, is_signed ? "with its expression signed" : "with its expression unsigned", false,
            [=](Term& one) { set_context_sign(one, is_signed, spares_unsigned); });
      }
    }
  }

  void add_widths(const Term& term, const Term& parent, std::size_t index) {
    const bool is_part = term.is(Op::select) && !term.is_element;
    const bool has_own_width =
        parent.is(Op::concat, Op::replicate) || (parent.is(Op::extend, Op::select) && index == 0);
    if (!is_part && !term.is(Op::replicate) && (!has_own_width || term.base().is(Op::variable))) return;
    for (const int more : {1, -1}) {
      if (term.bits + more < 1) continue;
      const std::string says = fmt::format("with {} one bit {}", is_part ? "a select or a cast" : "a value",
                                           more > 0 ? "wider" : "narrower");
      add(term, ChangeKind::width, says, false, [more](Term& one) { resize(one, std::max(one.bits + more, 1)); });
      if (!is_part) continue;
      add(term, ChangeKind::width, says, false, [more](Term& one) {
        one.bits = std::max(one.bits + more, 1);
        wrap(one.operands[1], more > 0 ? Op::subtract : Op::add, 32, {constant_term(1, 1)});
      });
    }
  }

  FlatDesign& design_;
  std::map<std::tuple<Origin, Op, Op, std::size_t>, int> sites_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> changes_to_terms(FlatDesign& design) { return TermChanges(design).list(); }

void edit_terms(FlatDesign& design, const std::function<void(Term&)>& edit) {
  for (Process& process : design.processes) for_each_term(process.body, edit);
}

bool shares_context(const Term& term, std::size_t operand) {
  if (term.is(Op::shift_left, Op::shift_right, Op::power)) return operand == 0;
  if (term.is(Op::choose)) return operand > 0;
  return term.compares() || (term.op >= Op::invert && term.op <= Op::bit_xor);
}

bool depends_on_sign(const Term& term) {
  return term.is(Op::extend, Op::shift_right, Op::divide, Op::modulo) || (term.compares() && term.op > Op::unequal);
}

void wrap(Term& term, Op op, int bits, std::vector<Term> more) {
  Term outer{.op = op, .bits = bits, .has_signed_type = term.has_signed_type, .operands = std::move(more)};
  outer.operands.insert(outer.operands.begin(), std::move(term));
  term = std::move(outer);
}

void resize(Term& term, int bits) {
  const auto shared = [&](std::size_t operand) { return !term.compares() && shares_context(term, operand); };
  if (term.is(Op::replicate)) {
    term.stride = std::max(bits / term.operands[0].bits, 1);
  } else if (term.is(Op::extend) || (term.is(Op::select) && !term.is_element)) {
    // A cut to the low bits of an expression may be all that the narrower width has left of it.
    Term& inner = term.operands[0];
    if (term.is(Op::select) && !inner.base().is(Op::variable) && inner.bits < bits) resize(inner, bits);
    term.bits = bits;
  } else if (shared(0) || shared(1)) {
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (shared(i)) resize(term.operands[i], bits);
    }
    term.bits = bits;
  } else {
    const bool is_signed = term.has_signed_type;
    wrap(term, Op::extend, bits);
    term.is_signed = is_signed;
  }
}

void refit(Term& term) {
  if (!term.is(Op::concat, Op::replicate)) return;
  term.bits = 0;
  for (const Term& part : term.operands) term.bits += part.bits * term.stride;
}

}  // namespace bitexact
