// What became of one layer of a network, over any number of inputs.
#pragma once

#include <set>

#include "tb/check/tally.hpp"
#include "tb/network/reference.hpp"

namespace bitexact {

// Outputs that differ between two parties.
struct Differences {
  std::uint64_t count = 0, largest = 0;
  BITEXACT_MEMBERS(count, largest)

  void add(std::int64_t one, std::int64_t other);
  void add(const Differences& more);
};

struct LayerResult {
  // What of the layer the design computed.
  enum class Checked { nothing, sums, outputs };

  std::string name, op, key;
  Checked checked = Checked::outputs;        // The least for any input.
  std::set<std::string> obstacles;           // As in Fit.
  std::map<std::string, Cause> differences;  // As in Fit.
  std::set<std::string> recipes;             // The runtime's.
  std::string inexact;                       // As in Layer.
  bool computed_weights = false;

  std::uint64_t macs = 0, outputs = 0, cycles = 0;
  std::uint64_t macs_checked = 0;  // Those that the RTL did. A conversion block does none.
  std::uint64_t peak_macs = 0;     // What the design could have done in those cycles.
  StageCount raw, out;             // RTL against the golden reference under the design's contract, lane by lane.
  StageCount runtime;              // RTL against the runtime, where the RTL gave the output itself.
  Differences changed;             // Outputs that are neither the runtime's nor the golden reference of its recipe.
  std::array<std::uint64_t, cause_count> changed_by{};  // The same, by Cause.
  Differences departed;                                 // The runtime against that reference.
  std::uint64_t native_changes = 0;

  // Of the true sums and the runtime's recipe.
  std::uint64_t saturated_low = 0, saturated_high = 0;
  std::uint64_t wrapped = 0;              // Sums that overflow the runtime's own accumulator.
  std::optional<Range> pre_clip, limits;  // The limits are those of the output's type.
  std::map<int, PreClipBin> histogram;
  int bits_seen = 0, bits_needed = 0, bits_present = 0;
  // Some input gives a sum that the design's accumulator and the runtime's hold differently.
  bool can_overflow = false;

  [[nodiscard]] bool departure_explained() const { return departed.largest <= (inexact.empty() ? 0 : 1); }
  // Adds other inputs of this layer, or other layers.
  void add(const LayerResult& more);

  BITEXACT_MEMBERS(name, op, key, checked, obstacles, differences, recipes, inexact, computed_weights, macs, outputs,
                   cycles, macs_checked, peak_macs, raw, out, runtime, changed, changed_by, departed, native_changes,
                   saturated_low, saturated_high, wrapped, pre_clip, limits, histogram, bits_seen, bits_needed,
                   bits_present, can_overflow)
};

}  // namespace bitexact
