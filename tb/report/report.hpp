// What a command came to. The summary, junit.xml and report.html are made from a Report, and result.json is its
// members by name. A member that is not named for storing serves only the summary of the run itself.
#pragma once

#include "tb/explain/failure.hpp"
#include "tb/report/network_parts.hpp"
#include "tb/run/runner.hpp"

namespace bitexact {

enum class Verdict { pass, fail, inconclusive };
constexpr std::array<std::string_view, 3> enum_names(Verdict) { return {"pass", "fail", "inconclusive"}; }
[[nodiscard]] ExitCode exit_code_of(Verdict verdict);

namespace reported {

struct Stimulus {
  std::uint64_t directed = 0, random = 0;
  std::string swept;
  std::uint64_t long_run = 0, power_ups = 0, resets_in_flight = 0;
  BITEXACT_MEMBERS(directed, random, swept, long_run, power_ups, resets_in_flight)
};

// The integers in which the reference computed.
struct Reference {
  std::string sums, conversions;
  BITEXACT_MEMBERS(sums, conversions)
};

struct Accumulator {
  int bits_present = 0, bits_needed = 0, bits_seen = 0;
  std::optional<std::string> holds_for;  // Of a network: the inputs for which `bits_needed` is enough.
  BITEXACT_MEMBERS(bits_present, bits_needed, bits_seen, holds_for)
};

struct Bin {
  Wide from, to;
  std::uint64_t count = 0;
  std::optional<std::uint64_t> clipped;  // Known of a network.
  BITEXACT_MEMBERS(from, to, count, clipped)
};

// The values before clipping.
struct PreClip {
  Wide min, max, low_limit, high_limit;
  std::vector<Bin> histogram;
  BITEXACT_MEMBERS(min, max, low_limit, high_limit, histogram)
};

struct VectorRows {
  std::uint64_t rows = 0, driven = 0, skipped = 0, mismatches = 0;
  BITEXACT_MEMBERS(rows, driven, skipped, mismatches)
};

struct Coverage {
  std::uint64_t hit = 0, unreachable = 0, missed = 0;
  std::vector<GoalResult> goals;
  BITEXACT_MEMBERS(hit, unreachable, missed, goals)
};

struct Proof {
  enum class Finder { proof, simulation };

  std::string reader;
  double seconds = 0;
  std::optional<Finder> found_by;  // Of a failure.
  // These are there if it is proved.
  std::optional<std::vector<std::string>> proved, assumed;
  std::optional<std::string> method;
  std::optional<bool> cut_at_product;
  std::optional<std::uint64_t> control_states;
  BITEXACT_SOME_MEMBERS(reader, seconds, found_by, proved, assumed, method, cut_at_product, control_states)

  std::string how_found;  // `found_by`, as a sentence.
};
constexpr std::array<std::string_view, 2> enum_names(Proof::Finder) { return {"proof", "simulation"}; }

struct Survivor {
  std::string file;  // Empty if the mutant has no line.
  int line = 0;
  std::string fault, note;
  BITEXACT_MEMBERS(file, line, fault, note)
};

struct Mutants {
  std::uint64_t total = 0, killed = 0, equivalent = 0, survived = 0;
  double score = 0;
  std::vector<Survivor> survivors;
  BITEXACT_SOME_MEMBERS(total, killed, equivalent, survived, score, survivors)

  std::string reader;
  bool uniform_stimulus = false;
};

// What the design shows of a stage's lines.
struct StageLines {
  bool is_observed = false;
  std::vector<std::string> unseen;  // Those of the usual names that it does not show.
};

// What only the summary says.
struct Circumstances {
  int jobs = 1;
  bool has_reset = false, has_keys = false;
  std::optional<StageLines> raw, out;  // None if the stage is worth no line.
  std::optional<Range> before_clip;    // Also of a formula, which has no limits to draw.
};

}  // namespace reported

struct Report {
  int version = 1;
  Verdict verdict = Verdict::inconclusive;
  std::string design, sources, contract;
  std::uint64_t seed = 0, cases = 0, macs = 0, cycles = 0;
  double run_seconds = 0;
  StageCount raw, out;
  reported::Saturated saturated;
  reported::Stimulus stimulus;
  reported::Reference reference;
  Profile profile;
  std::string reason;  // Why it is inconclusive.
  std::vector<std::string> notes;
  std::optional<reported::Accumulator> accumulator;
  std::optional<reported::PreClip> pre_clip;
  std::optional<reported::VectorRows> vectors;
  std::string wave, lcov;
  std::optional<Failure> failure;
  std::optional<reported::Coverage> coverage;

  std::optional<reported::Proof> proof;
  std::optional<reported::Mutants> mutants;

  // Of a network, which has all of these up to `not_checked`.
  std::optional<std::string> model;
  std::optional<std::vector<std::string>> inputs;
  std::optional<std::uint64_t> macs_total, uncounted_operators;
  std::optional<reported::NetworkRuntime> runtime;
  std::optional<std::vector<reported::Layer>> layers;
  std::optional<std::vector<reported::Unchecked>> not_checked;
  std::optional<reported::EndToEnd> end_to_end;
  std::string outputs;  // The file.
  std::optional<reported::Sweep> sweep;
  std::vector<std::string> reservations;  // What a pass does not say.

  static constexpr bool omits_empty = true;
  BITEXACT_SOME_MEMBERS(version, verdict, design, sources, contract, seed, cases, macs, cycles, run_seconds, raw, out,
                        saturated, stimulus, reference, profile, reason, notes, accumulator, pre_clip, vectors, wave,
                        lcov, failure, coverage, proof, mutants, model, inputs, macs_total, uncounted_operators,
                        runtime, layers, not_checked, end_to_end, outputs, sweep, reservations)

  reported::Circumstances circumstances;
  reported::NetworkCircumstances network;
};

// The content of result.json.
[[nodiscard]] Value result_value(const Report& report);
// Nothing if the document has no verdict. Throws InputError at a member of the wrong kind.
[[nodiscard]] std::optional<Report> read_report(const Value& result);

}  // namespace bitexact
