// Spells in another way what Yosys's slang front end refuses, or reads without the x that synthesis may make of it.
#pragma once

#include <string_view>

#include "tb/dut/meaning/source_text.hpp"

namespace bitexact::formal {

// This is put in front of the name of each file that $readmemh and $readmemb read, since Yosys may see only its own
// folder. It is deep, so that a name can start with many "..".
inline constexpr std::string_view memory_file_prefix = "tables/d/d/d/d/d/d/d/d/d/d/d/d/d/d/d/d/";

// The text must have its comments.
void respell(SourceText& text);

}  // namespace bitexact::formal
