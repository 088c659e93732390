// The rules of the channels as a state machine: all that the harness may do in a cycle, and what a design may answer.
// Beats and cases are numbered from the oldest case that is not finished.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "tb/design/design.hpp"

namespace bitexact::formal {

// What lanes carry, other than a numbered beat.
inline constexpr int junk = -1, some_beat = -2;

// One cycle of one channel.
struct Move {
  bool valid = false, first = false, last = false;  // Of an input. The marks only count while it has a beat.
  std::vector<int> beats;                           // What the lanes of each delay carry.

  friend auto operator<=>(const Move&, const Move&) = default;
};

struct Cycle {
  std::uint32_t stalls = 0;
  std::vector<Move> inputs, outputs;
  int started = 0;   // Cases that were offered before this cycle or in it.
  int finished = 0;  // Cases that end with it.

  friend auto operator<=>(const Cycle&, const Cycle&) = default;
};

// The design's side of the handshakes in one cycle.
struct Replies {
  std::vector<bool> input_ready, valid, ready;
};

class Protocol {
 public:
  struct Place {
    int beat = 0;            // The next to be taken.
    bool waiting = false;    // It was offered already.
    std::vector<int> trail;  // The beats that were taken 1, 2, ... enabled cycles ago.

    friend auto operator<=>(const Place&, const Place&) = default;
  };
  struct State {
    std::vector<Place> inputs, outputs;
    std::vector<int> ages;      // Enabled cycles since each case was taken, up to the longest latency.
    bool follows_reset = true;  // Until the first enabled cycle has passed, no valid may be high.

    friend auto operator<=>(const State&, const State&) = default;
  };
  struct Step {
    State next;
    std::string fault;   // How the design broke the rules, if it did.
    bool stuck = false;  // Work is waiting and no beat moves, though the neighbours may go on like this for ever.
  };

  // The design must outlive it. The cases of a design that is not provable are not counted: it may be given any beats
  // in any order, which is more than its contract allows, and every result that it shows is some_beat.
  explicit Protocol(const Design& design);

  [[nodiscard]] State after_reset() const;
  // Every choice of the harness, with only its side filled in.
  [[nodiscard]] std::vector<Cycle> choices(const State& state) const;
  // Completes the cycle.
  [[nodiscard]] Step step(const State& state, Cycle& cycle, const Replies& replies) const;

  [[nodiscard]] int input_beats(std::size_t input) const { return input_beats_[input]; }
  [[nodiscard]] int output_beats(std::size_t output) const { return output_beats_[output]; }

 private:
  [[nodiscard]] int cases_out(const State& state) const;
  [[nodiscard]] bool may_offer(const State& state, std::size_t input) const;
  [[nodiscard]] std::vector<Move> moves(const State& state, std::size_t input, bool enabled) const;
  [[nodiscard]] std::vector<Move> uncounted_moves(std::size_t input, bool enabled) const;
  [[nodiscard]] Step uncounted_step(const State& state, Cycle& cycle, const Replies& replies) const;
  [[nodiscard]] std::uint32_t waiting_receivers(const Replies& replies) const;
  bool take_inputs(const Cycle& cycle, const Replies& replies, Step& step) const;
  bool take_outputs(Cycle& cycle, const Replies& replies, Step& step) const;
  void forget_finished(Cycle& cycle, State& state) const;

  const Binding& binding_;
  bool counts_;
  std::vector<int> input_beats_, output_beats_;  // Of one case.
  int longest_latency_ = 0;
};

}  // namespace bitexact::formal
