// Shows that a circuit never goes wrong, by following each way in which it could back through the control graph.
//
// A condition on the data registers in one state becomes, over each transition into that state, a condition on the
// registers and inputs of the cycle before. A stall gives the same condition again, so stalls of any length end in a
// fixed point. A condition without registers in it is a question about inputs alone, which goes to the Decider.
#pragma once

#include "tb/formal/control_graph.hpp"
#include "tb/sim/scenario.hpp"

namespace bitexact::formal {

// One lane of a result, or its marks, as it is shown in some cycle.
struct Shown {
  Word bits;                     // Of the marks: first and last.
  const Field* field = nullptr;  // None for the marks.
  std::size_t output = 0, lane = 0;
  int beat = 0;  // Within its case.
};

struct Wrong {
  Bit condition = no;
  Word cut;  // Bits in it that can probably be anything without making it true.
};

struct Search {
  // Gives conditions of which none may hold, for what is shown of one case in one cycle.
  std::function<std::vector<Wrong>(const std::vector<Shown>&)> wrong;
  // Without having to reach the inputs, try to refute each condition that is at least this many steps back.
  int refute_from = 0;
  int deepest = 0;  // Steps that change a condition.
  std::size_t most_conditions = 0;
  bool patient = false;
  // Ask apart whether a register of the mutant can differ from its twin, and assume elsewhere that it does not.
  bool cut_at_twins = false;
  Deadline deadline;
};

struct Conclusion {
  Answer wrong = Answer::unknown;
  std::string reason;               // Why it is unknown, or which rule of the protocol is broken.
  std::vector<Scenario> scenarios;  // That may show it, the simplest first. Of a conversion block only.
  Methods methods;
  std::size_t results_shown = 0;  // Transitions in which something was compared.
};

[[nodiscard]] Conclusion trace_back(Environment& environment, const ControlGraph& graph, const Search& search);

}  // namespace bitexact::formal
