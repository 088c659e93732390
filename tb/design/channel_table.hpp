// The channels, controls and ties of a design file, and the rules that hold between them.
#pragma once

#include "tb/design/field_table.hpp"

namespace bitexact {

[[nodiscard]] Binding read_binding(const Value& document, const FieldContext& context);
// Fills in what the channels decide: which keys are per column or held, and the terms in a beat.
void complete_contract(const Binding& binding, Contract& contract);

}  // namespace bitexact
