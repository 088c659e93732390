// Every state that a circuit's control registers can reach, beside the protocol's, under any stalls.
// The data stays symbolic. Where control depends on it, the graph has a transition for whatever it could do.
#pragma once

#include "tb/formal/environment.hpp"
#include "tb/logic/deadline.hpp"

namespace bitexact::formal {

struct ControlGraph {
  static constexpr int none = -1;

  struct Transition {
    int from = none, to = none;  // One with a fault leads nowhere.
    int cycle = 0, mode = 0;     // Indices into cycles and modes.
    bool stuck = false;
  };
  struct State {
    std::vector<bool> registers;
    Protocol::State protocol;
    int reached_by = none;  // The last transition of a shortest path; none for a state right after reset.
    std::vector<int> incoming;
  };
  struct Fault {
    int transition = 0;
    std::string text;
  };

  ControlGraph(Environment& environment, std::size_t most_states, Deadline deadline);

  // Gives the rewriter the values of the control logic in a mode.
  void apply(Rewriter& rewriter, int mode) const;
  // The transitions from reset to a state.
  [[nodiscard]] std::vector<int> path_to(int state) const;
  // A transition on a loop of stuck ones.
  [[nodiscard]] std::optional<int> find_hang() const;

  bool complete = false;               // If not, a limit was reached.
  std::vector<std::size_t> registers;  // Indices into the circuit's.
  // A mode has a value for each of `signals`, which are where logic without data in it meets the rest, and then for
  // each of `guards`, which are the handshakes and next control states that do depend on data.
  Word signals, guards;
  std::vector<std::vector<bool>> modes;
  std::vector<Cycle> cycles;
  std::vector<State> states;
  std::vector<Transition> transitions;
  std::vector<Fault> faults;
};

}  // namespace bitexact::formal
