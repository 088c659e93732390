// What must hold between a whole binding and its contract, and what the one decides of the other.
#pragma once

#include "tb/design/binding.hpp"

namespace bitexact {

// Refuses a binding that leaves out an input that varies, cannot pad its beats, or observes no result.
void check_binding(const Binding& binding, const Contract& contract, const Value& document);
// Fills in what the channels decide: which keys are per column or held, and the terms in a beat.
void complete_contract(const Binding& binding, Contract& contract);

}  // namespace bitexact
