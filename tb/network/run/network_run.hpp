// Runs every captured layer through a design, and compares three parties: RTL, golden reference and runtime.
#pragma once

#include <set>

#include "tb/network/layer_file.hpp"
#include "tb/network/run/drive.hpp"
#include "tb/report/run_result.hpp"
#include "tb/support/results_folder.hpp"

namespace bitexact {

inline void operator+=(StageCount& count, const StageCount& more) {
  count.compared += more.compared;
  count.mismatches += more.mismatches;
}

// Outputs that differ between two parties.
struct Differences {
  std::uint64_t count = 0, largest = 0;

  void add(std::int64_t one, std::int64_t other);
  void add(const Differences& more);
};

// One layer, over all inputs.
struct LayerResult {
  enum class Checked { nothing, sums, outputs };

  std::string name, op, key;
  Checked checked = Checked::outputs;            // The least that the design computed for any input.
  std::set<std::string> obstacles, differences;  // As in Fit.
  std::set<std::string> recipes;                 // The runtime's.
  std::uint64_t macs = 0, outputs = 0, cycles = 0;
  double peak_macs = 0;  // What the design could have done in those cycles.
  StageCount raw, out;   // RTL against the golden reference under the design's contract, lane by lane.
  StageCount runtime;    // RTL against the runtime.
  Differences changed;   // Those of them in which the RTL is not the golden reference of the runtime's recipe either.
  Differences departed;  // The runtime against that reference.
  std::string inexact;   // As in Layer.
  std::uint64_t native_changes = 0;

  // Of the true sums and the runtime's recipe.
  std::uint64_t saturated_low = 0, saturated_high = 0;
  std::optional<Range> pre_clip;
  int bits_seen = 0, bits_needed = 0;
  int bits_present = 0;

  [[nodiscard]] bool departure_explained() const { return departed.largest <= (inexact.empty() ? 0 : 1); }
};

struct NetworkResult {
  Provenance provenance;
  std::vector<LayerResult> layers;  // Fewer than were captured if the design broke its protocol.
  std::map<std::string, Tensor> outputs;
  RunRecord record;              // The totals.
  std::optional<Design> design;  // As set up for the layer that failed, or else the first.
  std::optional<Failure> failure;
  std::string failed_layer, failed_position;
};

struct NetworkOptions {
  RunOptions run;
  bool built_in = false;  // The design is the built-in engine, which is set up for each layer.
  bool wave = true;
  bool allow_unchecked = false;  // MAC layers that could not be captured do not stand in the way of a pass.
  std::function<void(std::size_t layer, const std::string& name, double share)> progress;
};

// Writes a failing case to the folder.
[[nodiscard]] NetworkResult run_network(const LayerFile& file, const Design& design, const NetworkOptions& options,
                                        ResultsFolder& folder);

}  // namespace bitexact
