// Changes to expressions and statements.
#include "tb/support/text.hpp"
#include "tb/suspects/changes.hpp"
#include "tb/suspects/term_edits.hpp"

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

// Of a term that depends on its sign.
const char* noun_for(const Term& term) {
  if (term.is(Op::extend)) return "extension";
  if (term.is(Op::shift_right)) return "shift";
  return term.compares() ? "comparison" : "division";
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
  for (std::size_t i = 0; i < term.operands.size(); ++i) {
    if (shares_context(term, i) && !term.operands[i].compares()) count += signs_in_context(term.operands[i], is_signed);
  }
  return count;
}

// A site is one term of the sources: all terms with the same place, operator and position under their parent. Its
// changes are listed at its first copy, and each is applied to all copies.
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
    if (!is_new || term.is_statement()) return;
    add_widths(term, parent, index);
    const bool is_target = parent.assigns() && index == 1;
    const bool is_selected = parent.is(Op::select) && index == 0;
    if (is_target || is_selected) return;
    add_operators(term);
    add_numbers(term, parent, index);
    if (depends_on_sign(term) || !shares_context(parent, index)) add_signs(term, parent, index);
  }

  // Fills in the rest of the change.
  void add(const Term& term, Change change, TermEdit edit) {
    change.origin = term.origin;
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

  void add_operators(const Term& term) {
    for (const auto& family : operator_families()) {
      if (!family.contains(term.op)) continue;
      for (const auto& [op, sign] : family) {
        if (op != term.op)
          add_other_operator(term, op, fmt::format("with '{}' in place of '{}'", sign, family.at(term.op)));
      }
      for (std::size_t kept = 0; kept < term.operands.size(); ++kept) {
        if (!shares_context(term, kept) || term.compares()) continue;
        const std::string says = fmt::format("without a '{}'", family.at(term.op));
        add(term, {.kind = ChangeKind::operation, .says = says, .is_blunt = term.operands.size() > 1},
            [kept](Term& one) { one = Term(one.operands[kept]); });
      }
    }
    if (term.bits == 1 && !term.is(Op::invert, Op::constant) && !term.compares()) {
      add(term, {.kind = ChangeKind::operation, .says = "with a bit inverted", .is_blunt = true},
          [](Term& one) { wrap(one, Op::invert, 1); });
    }
  }

  void add_other_operator(const Term& term, Op op, std::string says) {
    // Verilator may have turned a comparison around, so it is not named.
    if (term.compares()) says = "with another comparison";
    add(term, {.kind = ChangeKind::operation, .says = says}, [op](Term& one) { one.op = op; });
    // The new operator may have a sign where the old one had none.
    if (op == Op::shift_right || (term.is(Op::equal, Op::unequal) && op > Op::unequal)) {
      add(term, {.kind = ChangeKind::operation, .says = term.compares() ? says : "with '>>>' in place of '<<'"},
          [op](Term& one) {
            one.op = op;
            one.is_signed = true;
          });
    }
    // Verilator moves a constant to the left of a sum.
    if (op == Op::subtract) {
      add(term, {.kind = ChangeKind::operation, .says = says}, [](Term& one) {
        one.op = Op::subtract;
        std::swap(one.operands[0], one.operands[1]);
      });
    }
  }

  void add_numbers(const Term& term, const Term& parent, std::size_t index) {
    const bool is_constant = term.is(Op::constant);
    const bool is_index = index == 1 && parent.is(Op::select);
    const bool is_count = index == 1 && parent.is(Op::shift_left, Op::shift_right);
    const bool is_outcome = parent.assigns() || (parent.is(Op::choose) && index > 0);
    if (!is_constant && !((is_index || is_count || is_outcome) && term.bits > 1)) return;
    const char* noun = is_constant ? "a constant" : "a value";
    if (is_index) noun = "an index";
    if (is_count) noun = "a shift";
    const auto add_number = [&](const char* how, bool is_blunt, TermEdit edit) {
      add(term, {.kind = ChangeKind::number, .says = fmt::format("with {} {}", noun, how), .is_blunt = is_blunt},
          std::move(edit));
    };
    for (const Op op : {Op::add, Op::subtract}) {
      const int carry_bits = is_count || (is_index && op == Op::add) ? 1 : 0;
      add_number(op == Op::add ? "one higher" : "one lower", !is_constant,
                 [=](Term& one) { wrap(one, op, one.bits + carry_bits, {constant_term(1, one.bits)}); });
    }
    if (term.bits == 1 || is_index || is_count) return;
    for (const Op op : {Op::negate, Op::invert})
      add_number(op == Op::negate ? "negated" : "inverted", /*is_blunt=*/true,
                 [op](Term& one) { wrap(one, op, one.bits); });
    if (!is_constant) return;
    for (const Op op : {Op::shift_left, Op::shift_right}) {
      add_number(op == Op::shift_left ? "doubled" : "halved", /*is_blunt=*/true,
                 [op](Term& one) { wrap(one, op, one.bits, {constant_term(1, 1)}); });
    }
  }

  void add_signs(const Term& term, const Term& parent, std::size_t index) {
    if (depends_on_sign(term)) {
      const std::string says = fmt::format("with {} {}", term.is_signed ? "an unsigned" : "a signed", noun_for(term));
      add(term, {.kind = ChangeKind::sign, .says = says}, [](Term& one) { one.is_signed = !one.is_signed; });
    }
    if (shares_context(parent, index) && !term.compares()) return;
    for (const bool is_signed : {true, false}) {
      if (signs_in_context(term, !is_signed) < 2) continue;
      for (const bool spares_unsigned : {false, true}) {
        add(term,
            {.kind = ChangeKind::sign,
             .says = is_signed ? "with its expression signed" : "with its expression unsigned"},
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
      add(term, {.kind = ChangeKind::width, .says = says},
          [more](Term& one) { resize(one, std::max(one.bits + more, 1)); });
      if (!is_part) continue;
      // The same at its low end.
      add(term, {.kind = ChangeKind::width, .says = says}, [more](Term& one) {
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

}  // namespace bitexact
