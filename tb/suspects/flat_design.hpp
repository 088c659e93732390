// A design inside its wrapper with the hierarchy unfolded: every variable of every instance, and the statements between
// them with their places in the sources.
#pragma once

#include <compare>
#include <set>
#include <string>
#include <vector>

#include "tb/design/design.hpp"

namespace bitexact {

// A place in the sources. All instances of a module, and all turns of a generate loop, share it.
struct Origin {
  int file = -1;  // An index into FlatDesign::files, or -1 in the wrapper and its adapters.
  int line = 0, column = 0;

  [[nodiscard]] bool is_users() const { return file >= 0; }
  [[nodiscard]] Origin whole_line() const { return {.file = file, .line = line}; }
  friend auto operator<=>(const Origin&, const Origin&) = default;
};

enum class Op {
  unknown,  // Its operands are all that is known of it.
  constant,
  variable,
  select,  // From the first operand, at `stride` times the second.
  concat,
  replicate,  // `stride` times.
  extend,
  invert,
  negate,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  power,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  unequal,
  less,
  at_most,
  greater,
  at_least,
  all_ones,
  any_one,
  parity,
  count_ones,
  choose,  // A condition and two values.
  call,    // A statement, and then a value.
  // Statements.
  block,
  assign,      // A value, and then its target.
  delay,       // Likewise, but nonblocking.
  branch,      // A condition and two statements.
  loop,        // Repeats its statements until a loop_test fails.
  loop_test,   // A condition.
  jump_block,  // Where a jump ends.
  jump,
};

// An expression or a statement.
struct Term {
  Op op = Op::block;
  int bits = 0;
  bool is_signed = false;        // It extends, shifts, compares or divides in two's complement.
  bool has_signed_type = false;  // Its value is declared signed.
  bool is_element = false;       // Of a select: it is from an unpacked array.
  int variable = -1, stride = 1;
  int site = -1;  // The same in all copies of one term of the sources. See changes.hpp.
  Uint128 constant = 0;
  Origin origin;
  std::vector<Term> operands;

  template <class... Ops>
  [[nodiscard]] bool is(Ops... ops) const {
    return ((op == ops) || ...);
  }
  [[nodiscard]] bool compares() const { return op >= Op::equal && op <= Op::at_least; }
  [[nodiscard]] bool is_statement() const { return op >= Op::block; }
  [[nodiscard]] bool assigns() const { return is(Op::assign, Op::delay); }
  // What a select, or a select of a select, is from.
  [[nodiscard]] const Term& base() const { return is(Op::select) ? operands[0].base() : *this; }
};

// Calls visit(term) for all terms below this one, and then for itself.
template <class SomeTerm, class Visit>
void for_each_term(SomeTerm& term, const Visit& visit) {
  for (auto& operand : term.operands) for_each_term(operand, visit);
  visit(term);
}

[[nodiscard]] inline Uint128 low_mask(int bits) { return bits >= 128 ? ~Uint128{0} : (Uint128{1} << bits) - 1; }
[[nodiscard]] inline Term constant_term(Uint128 value, int bits) {
  return {.op = Op::constant, .bits = bits, .constant = value & low_mask(bits)};
}

struct Variable {
  std::string scope, name;  // The scope is a path from the wrapper down. A function's variables have none.
  Origin origin;
  int bits = 0;                                 // Of all its elements.
  int element_bits = 0;                         // Less than `bits` only in an unpacked array.
  int lane_bits = 0;                            // Of the innermost elements of a packed array.
  int lowest_bit = 0;                           // As declared.
  std::vector<std::pair<int, int>> dimensions;  // The lowest index and the size of each unpacked one.
  bool is_signed = false, is_parameter = false;
  bool is_top_input = false;
  Uint128 value = 0;  // Of a parameter.
};

struct Process {
  enum class Kind { initial, continuous, combinational, clocked };
  struct Edge {
    Term signal;
    bool rises = true;
  };

  Kind kind = Kind::continuous;
  std::vector<Edge> edges;
  Term body;
};

struct FlatDesign {
  std::vector<std::string> files;
  std::vector<Variable> variables;
  std::vector<Process> processes;
  std::size_t terms = 0;
  bool is_complete = true;  // No term is unknown.

  // A variable of the wrapper itself, or -1.
  [[nodiscard]] int find(std::string_view name) const;
  [[nodiscard]] Term reference(int variable) const;
};

// From Verilator's tree of the design in its traced wrapper. Throws InputError if that is too large to be of use.
[[nodiscard]] FlatDesign flatten(const Design& design);

// The variables of the traced wrapper's port_list().
[[nodiscard]] std::vector<int> port_variables(const Design& design, const FlatDesign& flat);

// Files and lines, as a netlist has them.
using NetlistLines = std::set<std::pair<std::string, int>>;
[[nodiscard]] Origin origin_of(const Design& design, const FlatDesign& flat, const NetlistLines::value_type& line);

}  // namespace bitexact
