// Plays a failing scenario once more under a watcher, for the cycle of its failure and what the design printed.
#pragma once

#include "tb/explain/exhibit.hpp"

namespace bitexact {

struct Playback {
  // From power-up, as in the waveform: that of the wrong result or of the break, or the last before a hang.
  std::uint64_t cycle = 0;
  std::string printed;  // The last few lines up to then.
};

[[nodiscard]] Playback play_back(const Exhibit& exhibit);

// When a break of the protocol came: its cycle and its case.
[[nodiscard]] std::string moment_sentence(const Exhibit& exhibit, const Playback& playback);

}  // namespace bitexact
