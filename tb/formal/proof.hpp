// Proves that a conversion block keeps its contract for every input, under any stalls and for any number of cycles.
#pragma once

#include "tb/formal/trace_back.hpp"

namespace bitexact::formal {

struct Proof : Conclusion {
  std::size_t states = 0;  // Of the control graph.
};

// Adds to the circuit's logic.
[[nodiscard]] Proof prove(const Design& design, Circuit& circuit, Deadline deadline);

}  // namespace bitexact::formal
