// The parts of a Report that are about a network.
#pragma once

#include "tb/check/tally.hpp"
#include "tb/support/struct_value.hpp"

namespace bitexact::reported {

struct Saturated {
  std::uint64_t low = 0, high = 0;
  BITEXACT_MEMBERS(low, high)
};

struct Differences {
  std::uint64_t outputs = 0, largest = 0;
  BITEXACT_MEMBERS(outputs, largest)
};

struct Causes {
  std::uint64_t accumulator = 0, scale = 0, rounding = 0, scale_and_rounding = 0, overflow = 0;
  BITEXACT_MEMBERS(accumulator, scale, rounding, scale_and_rounding, overflow)
};

struct DesignChanges : Differences {
  Causes by_cause;

  using Base = Differences;
  BITEXACT_SOME_MEMBERS(by_cause)
};

// The RTL against the runtime.
struct RuntimeCounts : StageCount {
  std::vector<std::string> recipes;
  DesignChanges changed_by_design;
  Differences departures;  // Of the runtime, from its own recipe.
  std::uint64_t saturated_pairs = 0, wrapped_sums = 0;

  using Base = StageCount;
  BITEXACT_SOME_MEMBERS(recipes, changed_by_design, departures, saturated_pairs, wrapped_sums)
};

struct DefaultSetup {
  std::uint64_t outputs = 0, changed = 0;
  BITEXACT_MEMBERS(outputs, changed)
};

struct NetworkRuntime : RuntimeCounts {
  std::string name, version, kernels, options;
  std::optional<DefaultSetup> default_setup;

  using Base = RuntimeCounts;
  BITEXACT_SOME_MEMBERS(name, version, kernels, options, default_setup)
};

struct Drift {
  std::uint64_t outputs = 0, changed = 0;
  Value largest = 0;  // An integer if it is whole, and else a real.
  BITEXACT_MEMBERS(outputs, changed, largest)
};

struct Layer {
  enum class Checked { nothing, sums, outputs };

  std::string name, op, key;
  Checked checked = Checked::outputs;
  std::uint64_t macs = 0, cycles = 0;
  double utilisation = 0;  // The share of the design's peak that the MACs took up.
  StageCount raw, out;
  RuntimeCounts runtime;
  Saturated saturated;
  int acc_bits_seen = 0, acc_bits_needed = 0;
  std::optional<Range> pre_clip;
  std::optional<std::vector<std::string>> cannot_express, differences;
  std::optional<Drift> carried;
  BITEXACT_SOME_MEMBERS(name, op, key, checked, macs, cycles, utilisation, raw, out, runtime, saturated, acc_bits_seen,
                        acc_bits_needed, pre_clip, cannot_express, differences, carried)

  bool has_peak = false;
  std::string departure_cause;  // If one is known that explains all of the runtime's departures.
};
constexpr std::array<std::string_view, 3> enum_names(Layer::Checked) { return {"nothing", "sums", "outputs"}; }

// An operator that was not captured.
struct Unchecked {
  std::string name, op;
  bool mac_layer = false;
  std::string reason;  // Only a MAC layer has one.
  BITEXACT_MEMBERS(name, op, mac_layer, reason)
};

// The drift is that of the final outputs.
struct EndToEnd : Drift {
  std::uint64_t answers = 0;
  std::string answered_by;
  std::uint64_t top1_changed = 0;
  std::optional<double> accuracy, runtime_accuracy;

  using Base = Drift;
  static constexpr bool omits_empty = true;
  BITEXACT_SOME_MEMBERS(answers, answered_by, top1_changed, accuracy, runtime_accuracy)

  std::uint64_t labelled = 0, right = 0, right_in_runtime = 0;
};

struct SweepPoint : EndToEnd {
  std::string name;
  std::vector<std::string> settings;
  bool holds = false;
  std::optional<std::string> cannot_express;

  using Base = EndToEnd;
  static constexpr bool omits_empty = false;
  BITEXACT_SOME_MEMBERS(name, settings, holds, cannot_express)
};

struct Sweep {
  enum class Keep { outputs, top1 };

  Keep keep = Keep::outputs;
  std::string chosen;
  std::vector<SweepPoint> points;
  BITEXACT_MEMBERS(keep, chosen, points)
};
constexpr std::array<std::string_view, 2> enum_names(Sweep::Keep) { return {"outputs", "top1"}; }

// What only the summary says.
struct NetworkCircumstances {
  StageCount raw, out;  // Of all layers.
  bool forms_sums = false;
  std::vector<std::string> differences;  // Between the runtime and a design that meets its contract.
  std::string beyond_design;
};

}  // namespace bitexact::reported
