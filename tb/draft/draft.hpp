// Writes a commented draft of a design file. What the ports cannot tell is marked "TODO", which `check` refuses.
#pragma once

#include <string>

#include "tb/draft/port_uses.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// `build_keys` is a table of the [rtl] keys that say how to build, such as sources.
[[nodiscard]] std::string draft_design_file(const Netlist& netlist, const Value& build_keys, const PortUses& uses);

}  // namespace bitexact
