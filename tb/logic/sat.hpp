// Asks the SAT solver CaDiCaL about functions of a Logic that have no products in them.
#pragma once

#include "tb/logic/deadline.hpp"
#include "tb/logic/logic.hpp"

struct CCaDiCaL;

namespace bitexact::formal {

enum class Answer { impossible, possible, unknown };

struct Decision {
  Answer answer = Answer::unknown;
  Assignment witness;  // Of Answer::possible.
};

inline constexpr int no_limit = -1;

// The logic must outlive it, and may grow meanwhile.
class Sat {
 public:
  Sat(const Logic& logic, Deadline deadline);
  Sat(const Sat&) = delete;
  Sat& operator=(const Sat&) = delete;
  ~Sat();

  // From now on.
  void require(Bit bit);
  // Whether all of the bits can be 1 at once.
  [[nodiscard]] Answer solve(std::initializer_list<Bit> bits, int most_conflicts);
  // After Answer::possible.
  [[nodiscard]] Assignment assignment() const;

 private:
  int literal(Bit bit);
  void add_clause(std::initializer_list<int> literals);

  const Logic& logic_;
  Deadline deadline_;
  CCaDiCaL* solver_;
  std::vector<int> numbers_{1};  // For each node, the solver's variable or 0.
  int count_ = 1;
  std::vector<Bit> variables_;
};

// Whether a function can be 1: by the solver, and by trying every assignment if that evaluates no more than so many
// gates. The second takes products too. The simulation must be of that function.
[[nodiscard]] Decision solve(const Logic& logic, Bit function, int most_conflicts, Deadline deadline);
[[nodiscard]] Decision enumerate(Simulation& simulation, Bit function, double most_gates, Deadline deadline);

// Every value that the bits can have together. Nothing if there are more than `most`, or the time runs out.
[[nodiscard]] std::optional<std::vector<std::vector<bool>>> all_values(const Logic& logic, const Word& bits,
                                                                       std::size_t most, Deadline deadline);

}  // namespace bitexact::formal
