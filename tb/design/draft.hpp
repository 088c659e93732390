// Writes a commented draft of a design file. What the ports cannot tell is marked "TODO", which `check` refuses.
#pragma once

#include <string>
#include <string_view>

#include "tb/design/netlist.hpp"
#include "tb/support/value.hpp"

namespace bitexact {

// `build_keys` is a table of the [rtl] keys that say how to build, such as sources. `rtl` is the text of the top
// module's file.
[[nodiscard]] std::string draft_design_file(const Netlist& netlist, const Value& build_keys, std::string_view rtl);

}  // namespace bitexact
