// Proves that a conversion block keeps its contract for every input, under any stalls and for any number of cycles.
#pragma once

#include "tb/formal/trace_back.hpp"

namespace bitexact::formal {

struct Proof : Conclusion {
  std::size_t states = 0;  // Of the control graph.
};

// Adds to the circuit's logic.
[[nodiscard]] Proof prove(const Design& design, Circuit& circuit, Deadline deadline);

// What a proof of this design shows, what it takes for granted, and how this one went, as plain sentences.
[[nodiscard]] std::vector<std::string> claims_of(const Design& design);
[[nodiscard]] std::vector<std::string> assumptions_of(const Design& design);
[[nodiscard]] std::string method_of(const Design& design, const Proof& proof);

}  // namespace bitexact::formal
