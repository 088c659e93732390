// What the harness puts on a circuit's inputs in a cycle, as logic. One case is followed; all else is new variables.
#pragma once

#include "tb/formal/circuit.hpp"
#include "tb/formal/decide.hpp"
#include "tb/formal/protocol.hpp"
#include "tb/formal/specification.hpp"

namespace bitexact::formal {

// The case that is followed, at one moment.
struct Followed {
  static constexpr int not_started = -1;
  int index = not_started;
  int steady = 0;  // Of one that has not started: for how many more enabled cycles back its configuration is there.

  friend auto operator<=>(const Followed&, const Followed&) = default;
};

// Everything that it is given must outlive it.
class Environment {
 public:
  Environment(const Design& design, Circuit& circuit);

  // The inputs that do not carry data: reset, enable, and each valid and ready.
  [[nodiscard]] std::vector<std::pair<Bit, bool>> controls(const Cycle& cycle) const;
  // The variables of all the others in one cycle. Each `generation` has its own for what is not the followed case.
  void drive(Rewriter& rewriter, const Cycle& cycle, Followed followed, int generation);
  // What drive() depends on, of these.
  [[nodiscard]] std::vector<int> signature(const Cycle& cycle, Followed followed) const;
  // Each register once reset has been held, from any state at all. Without a reset, from its declared initial value.
  [[nodiscard]] const Word& after_reset(int steady_cycles);

  // The generation of a variable that drive() made; -1 for any other.
  [[nodiscard]] int generation_of(Bit variable) const;
  // The case that an input carries where it is not the followed one.
  [[nodiscard]] const AnyCase& other_case(int generation, std::size_t input, int delay = 0);
  // Where the value of a lane of a beat is among those of its key or result.
  [[nodiscard]] int position(const Field& field, int beat, std::size_t lane) const;
  // The bits that a lane carries for a value, in full.
  [[nodiscard]] Word carried(const Field& field, const Word& value);
  [[nodiscard]] std::vector<Split> splits() const;

  const Design& design;
  Circuit& circuit;
  const Protocol protocol;
  const AnyCase followed_case;

 private:
  template <class Make>
  auto in_generation(int generation, Make make);
  [[nodiscard]] int beat_of(std::size_t input, int beat, Followed followed) const;
  void drive_input(Rewriter& rewriter, std::size_t input, const Move& move, Followed followed, int generation);

  std::map<const Field*, std::vector<int>> positions_;
  std::vector<bool> is_register_;
  std::map<std::tuple<int, std::size_t, int>, AnyCase> other_cases_;
  std::map<std::tuple<int, const Field*, std::size_t>, Word> operands_;
  std::map<std::pair<int, Bit>, Bit> junk_;
  std::map<Bit, int> generations_;
  std::map<int, Word> after_reset_;
};

}  // namespace bitexact::formal
