// A design compiled for simulation: built or found in the cache, then loaded into the process that runs it.
#pragma once

#include "tb/design/design.hpp"
#include "tb/dut/model/interface.hpp"

namespace bitexact {

enum class Build {
  fast,
  // Verilator's headers as they come, its risky optimisations off and the clock in two phases: the second opinion.
  // Quick to build and slow to run.
  conservative,
  traced,    // As conservative, and it writes waveforms.
  coverage,  // As fast, and it counts lines and toggles.
};

struct ModelLibrary {
  fs::path path;
  Build build = Build::fast;
  bool was_cached = false;
  std::vector<std::string> notes;  // Sentences on what of the RTL the model leaves out.
};

inline constexpr std::uint64_t many_cycles = UINT64_MAX;

// One library serves every contract, latency and tie that leaves the ports and their lanes as they are. `cycles` is
// about how long it will run, and decides only how hard the C++ compiler works: the C++ is the same, and so is every
// result.
[[nodiscard]] ModelLibrary build_model(const Design& design, Build build = Build::fast,
                                       std::uint64_t cycles = many_cycles);

// Whether the design uses its clock as more than one edge: as a level, in a gate, or on both edges.
[[nodiscard]] bool needs_two_phases(const Design& design);

// From here on the user's code runs in this process, so call it in a child. It changes to the design's folder and
// sends stdout to nowhere.
[[nodiscard]] const ModelInterface& load_model(const Design& design, const ModelLibrary& library);

}  // namespace bitexact
