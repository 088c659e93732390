// Walks a process as a synthesis tool does: it unrolls the loops, and leaves out what a constant condition rules out.
#pragma once

#include "tb/dut/meaning/routines.hpp"

namespace bitexact::meaning {

class Unroller {
 public:
  using Known = std::map<const SyntaxNode*, std::optional<Wide>>;  // Without a value, a variable is in doubt.
  using Visit = std::function<void(const SyntaxNode&)>;

  // `scope` is the module or the generate block of what will be walked. Each round of a loop, and each call that is
  // worked out, takes one of `rounds`. Past those, a loop's counter is not known.
  Unroller(const SyntaxTree& tree, Routines& routines, const SyntaxNode& scope, int& rounds, Known known = {})
      : tree_(tree), routines_(routines), scope_(scope), rounds_(rounds), known_(std::move(known)) {}

  // Visits each assignment and each call in a process or a routine, as often as it may run.
  void walk(const SyntaxNode& block, const Visit& visit);

  // None if the expression reads a signal, or cannot be worked out.
  [[nodiscard]] std::optional<Wide> constant_bits(const SyntaxNode& expression) { return value_of(expression).bits; }

  // These three are about the statement that is being visited.
  [[nodiscard]] std::optional<std::int64_t> index_of(const SyntaxNode& index);
  [[nodiscard]] Known arguments_of(const SyntaxNode& call, const SyntaxNode& routine);
  void forget(const SyntaxNode* variable);

 private:
  // Bits that are known, or else a signal's, or else in doubt: they may be constant, but were not worked out.
  struct Value {
    std::optional<Wide> bits;
    bool is_in_doubt = false;
  };
  using Statements = std::vector<const SyntaxNode*>;

  void run(const SyntaxNode& statement);
  void run_children(const SyntaxNode& block);
  void run_assignment(const SyntaxNode& assignment);
  void run_if(const SyntaxNode& choice);
  void run_case(const SyntaxNode& choice);
  void run_any_of(const std::vector<Statements>& branches, bool is_in_doubt);
  void run_loop(const SyntaxNode& loop);
  void run_jump_block(const SyntaxNode& block);
  void visit_calls(const SyntaxNode& expression);

  [[nodiscard]] Value value_of(const SyntaxNode& expression);
  [[nodiscard]] Value value_of_variable(const SyntaxNode* variable) const;
  [[nodiscard]] Value value_of_element(const SyntaxNode& select);
  [[nodiscard]] Value value_of_call(const SyntaxNode& call);
  [[nodiscard]] Value value_of_operator(const SyntaxNode& node);
  [[nodiscard]] Value matches(const SyntaxNode& selector, const SyntaxNode& label);
  [[nodiscard]] std::optional<Wide> uncut(const SyntaxNode& index);

  const SyntaxTree& tree_;
  Routines& routines_;
  const SyntaxNode& scope_;
  int& rounds_;
  Known known_;
  Visit visit_;
  int call_depth_ = 0, jump_blocks_ = 0;
  int open_choices_ = 0;        // That a signal makes, within the innermost jump block.
  int doubts_ = 0;              // Whether this statement runs at all is in doubt, for so many reasons.
  bool may_have_left_ = false;  // A jump may have been taken, or it is not known where one leads.
  bool has_left_ = false;       // The rest of the jump block is skipped.
};

}  // namespace bitexact::meaning
