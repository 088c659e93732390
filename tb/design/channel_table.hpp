// The channels, controls and ties of a design file.
#pragma once

#include "tb/design/field_table.hpp"

namespace bitexact {

[[nodiscard]] Binding read_binding(const Value& document, const FieldContext& context);

}  // namespace bitexact
