// A design compiled for simulation: built or found in the cache, then loaded into the process that runs it.
#pragma once

#include "tb/design/design.hpp"
#include "tb/dut/model/interface.hpp"

namespace bitexact {

enum class Build {
  fast,
  traced,    // Writes waveforms. Quick to build and slow to run.
  coverage,  // Counts lines and toggles.
};

struct ModelLibrary {
  fs::path path;
  Build build = Build::fast;
  bool was_cached = false;
};

// One library serves every contract, latency and tie that leaves the ports and their lanes as they are.
[[nodiscard]] ModelLibrary build_model(const Design& design, Build build = Build::fast);

// From here on the user's code runs in this process, so call it in a child. It changes to the design's folder and
// sends stdout to nowhere.
[[nodiscard]] const ModelInterface& load_model(const Design& design, const ModelLibrary& library);

}  // namespace bitexact
