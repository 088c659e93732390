// Which variables a traced model lists, so that they can be read while it runs, and which it leaves out of waveforms.
#pragma once

#include <set>
#include <string>

#include "tb/dut/meaning/source_text.hpp"

namespace bitexact {

struct VisibleVariables {
  std::string config;       // The text of a .vlt file.
  std::set<Spot> untraced;  // Of the names in their declarations.
};

[[nodiscard]] VisibleVariables visible_variables(Sources sources);
void leave_untraced(SourceText& text, const std::set<Spot>& names);

}  // namespace bitexact
