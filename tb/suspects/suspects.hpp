// Where in the RTL a failure comes from.
//
// Two kinds of evidence point at lines. The design's signals are matched to the formula's values, which leaves the
// statements between the last right signal and the first wrong one. And small changes to the lines that lead to the
// failure are tried, those between the two signals first: one under which the design passes puts its line in front.
#pragma once

#include "tb/dut/model.hpp"
#include "tb/sim/scenario.hpp"
#include "tb/suspects/raw_signal.hpp"
#include "tb/suspects/source_lines.hpp"

namespace bitexact {

struct SuspectLine {
  SourceLine source;
  std::string remedy;  // A change to it under which the design passes, if one was found.
  BITEXACT_MEMBERS(source, remedy)
};

// A signal for the waveform.
struct TellingSignal {
  std::string name;  // From below the wrapper, with its range.
  bool is_signed = false, is_right = false;
  BITEXACT_MEMBERS(name, is_signed, is_right)
};

struct Whereabouts {
  std::vector<SuspectLine> suspects;  // The likeliest first. None where the evidence is weak.
  std::string signals;                // Which is the last to be right, and which the first to be wrong.
  std::vector<TellingSignal> shown;
  std::optional<RawSignal> raw;
  BITEXACT_MEMBERS(suspects, signals, shown, raw)
};

// The model must be traced, and the scenario should be shrunk. `stalls` is as in RunOptions. It drives the model in
// this process, so run it in a child.
[[nodiscard]] Whereabouts locate_fault(const Design& design, const FlatDesign& flat, const ModelInterface& model,
                                       Scenario scenario, std::uint64_t seed, std::optional<int> stalls);

}  // namespace bitexact
