// Which statement makes each variable from which others, and how far back from a wrong signal each line lies.
#pragma once

#include <limits>
#include <map>

#include "tb/suspects/flat_design.hpp"

namespace bitexact {

// A statement that computes is 4 further back than its target, and the rest is scaled to that.
using Distance = int;
inline constexpr Distance unreached = std::numeric_limits<Distance>::max();
// What lies behind a right signal is at least this far.
inline constexpr Distance behind_right = 24;

class Dataflow {
 public:
  explicit Dataflow(const FlatDesign& design);

  // For each variable, the shortest way back to it from any of `starts`. `is_right` is by variable, or empty.
  [[nodiscard]] std::vector<Distance> walk_back(const std::vector<int>& starts,
                                                const std::vector<bool>& is_right) const;
  // The users' lines that such a walk has met: statements, their conditions and declarations.
  [[nodiscard]] std::map<Origin, Distance> lines_met(const std::vector<Distance>& distances,
                                                     const std::vector<bool>& is_right) const;
  // The statement that does most for the variable's value, or else its declaration.
  [[nodiscard]] Origin made_at(int variable) const;

  // Of the variables that the line selects from.
  [[nodiscard]] std::vector<Origin> declarations_on(const Origin& line) const;

 private:
  struct Reads {
    std::vector<int> data, control;
    std::vector<Origin> lines;
    bool computes = false;  // It does more than pass bits on.
  };
  struct Assignment {
    Origin origin;
    Reads value, conditions;
  };

  void add_statement(const Term& term, const Reads& conditions);
  void add_target(const Term& target, const Reads& conditions, Reads& reads);
  void add_reads(const Term& term, bool is_control, const Reads& conditions, Reads& reads);

  const FlatDesign& design_;
  std::vector<Assignment> assignments_;
  std::vector<std::vector<std::size_t>> drivers_;  // By variable.
};

}  // namespace bitexact
