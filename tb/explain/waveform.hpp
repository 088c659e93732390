// Runs a scenario on a traced build, with the expected values beside the design's own.
#pragma once

#include "tb/design/design.hpp"
#include "tb/explain/failure.hpp"
#include "tb/sim/scenario.hpp"
#include "tb/support/results_folder.hpp"
#include "tb/suspects/suspects.hpp"

namespace bitexact {

struct Waveform {
  std::string file;  // Empty if the traced design died.
  std::optional<TimingDiagram> timing;
};

// Writes NAME.fst and NAME.gtkw, with a marker on the first wrong value or on the break of the protocol.
[[nodiscard]] Waveform write_waveform(const Design& design, const Scenario& scenario, bool expect_failure,
                                      ResultsFolder& folder, const std::string& name,
                                      const std::vector<TellingSignal>& signals = {});

}  // namespace bitexact
