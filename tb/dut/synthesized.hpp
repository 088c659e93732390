// The design as a synthesis tool reads it: SYNTHESIS defined, VERILATOR not, and no translate_off regions.
#pragma once

#include "tb/design/design.hpp"

namespace bitexact {

struct Synthesized {
  std::optional<Design> design;  // Only if its logic differs from what a simulator reads. Checks alone do not count.
  std::string left_out;          // A sentence on a text that cannot be built, if there is one.
};

[[nodiscard]] Synthesized synthesized(const Design& design);
// Writes that text to one file, whether or not Verilator can build it, and gives the sources with that file alone.
[[nodiscard]] Sources save_synthesized_text(const Design& design, const fs::path& path);

}  // namespace bitexact
