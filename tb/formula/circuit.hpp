// One lane of a formula as logic. It is a second definition of every operator, which a test holds equal to the first.
#pragma once

#include <functional>

#include "tb/formula/formula.hpp"
#include "tb/logic/word.hpp"

namespace bitexact::formal {

// Some value of the domain under every assignment, and each value under some assignment. A proof therefore assumes
// nothing about its variables, and cannot hold for want of an input.
[[nodiscard]] Word any_value(Logic& logic, const Domain& domain);
[[nodiscard]] Word any_value(Logic& logic, const Span& span);

// The logic and the formula must outlive it.
class FormulaCircuit {
 public:
  FormulaCircuit(Logic& into, const Formula& given) : logic(into), formula(given) {}

  Logic& logic;
  const Formula& formula;
  // An input's value at some k; at 0 if it has no such axis. Of past(), that many cases earlier.
  std::function<Word(const Node& leaf, int k)> input;
  // If set, it stands for each reduction, and only the term at k = 0 is made.
  std::function<Word(NodeId)> summary;
  bool keeps_products = true;  // Each as one node, at which a proof can be cut.

  const Word& word(NodeId id, int k = 0);
  // From now on, what follows a line is made from this.
  void replace(NodeId line, const Word& by);
  // Whether the sum has a term at k.
  [[nodiscard]] Bit has_term(int k);

 private:
  std::map<std::pair<NodeId, int>, Word> words_;
  std::map<NodeId, Word> replaced_;
};

}  // namespace bitexact::formal
