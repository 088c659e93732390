// A scenario that fails, with the means to play it again.
#pragma once

#include "tb/sim/player.hpp"

namespace bitexact {

struct Exhibit {
  const Design& design;
  const ModelInterface& model;
  Scenario scenario;
  Outcome outcome;

  [[nodiscard]] const Segment& failing_segment() const { return scenario.segments[outcome.segment]; }
  // Of a wrong value.
  [[nodiscard]] const Case& failing_case() const { return failing_segment().cases[outcome.mismatch.value().index]; }
};

// The design came to a halt, before its first result or after some.
[[nodiscard]] inline bool is_a_hang(const Outcome& outcome) {
  using Kind = ProtocolFault::Kind;
  return outcome.fault && (outcome.fault->kind == Kind::hang || outcome.fault->kind == Kind::missing);
}

// Those that are not empty, as one text.
[[nodiscard]] inline std::string sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, " ");
}

}  // namespace bitexact
