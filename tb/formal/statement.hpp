// A proof in plain sentences.
#pragma once

#include "tb/formal/proof.hpp"

namespace bitexact::formal {

// What a proof of this design shows, what it takes for granted, and how this one went.
[[nodiscard]] std::vector<std::string> claims_of(const Design& design);
[[nodiscard]] std::vector<std::string> assumptions_of(const Design& design);
[[nodiscard]] std::string method_of(const Design& design, const Proof& proof);

}  // namespace bitexact::formal
