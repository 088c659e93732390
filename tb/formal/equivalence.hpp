// Proves that nothing which the contract allows can tell a mutant from its original.
#pragma once

#include "tb/formal/trace_back.hpp"

namespace bitexact::formal {

// `all` is the netlist with every mutant in it. Answer::impossible means that mutant `number` is equivalent.
[[nodiscard]] Conclusion tell_apart(const Design& design, const Circuit& all, std::size_t number, Deadline deadline);

}  // namespace bitexact::formal
