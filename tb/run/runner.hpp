// Runs the plan on worker processes and gathers what they found.
#pragma once

#include <functional>
#include <string>

#include "tb/run/plan.hpp"
#include "tb/sim/player.hpp"

namespace bitexact {

struct GoalResult {
  enum class Status { hit, unreachable, missed };
  std::string name;
  Status status = Status::missed;
  std::string reason;
  BITEXACT_MEMBERS(name, status, reason)
};

constexpr std::array<std::string_view, 3> enum_names(GoalResult::Status) { return {"hit", "unreachable", "missed"}; }

struct VectorCounts {
  std::uint64_t rows = 0, driven = 0, mismatches = 0;
};

// The first failure of a run.
struct Finding {
  Scenario scenario;                        // The segment that failed, alone after a power-up.
  std::function<Scenario()> whole_episode;  // With those before it, if there were any.
  std::optional<ProtocolFault> fault;
  bool wrong_raw = false;
  std::string wrong_vector;       // Set if the design agrees with the reference, but not with this row of the vectors.
  std::uint64_t case_number = 0;  // In the run, from 1.
};

struct RunRecord {
  Tally tally;
  Activity activity;
  std::uint64_t directed_cases = 0, random_cases = 0;
  std::uint64_t long_run = 0;  // The most cases that followed each other with no reset in a long run.
  std::string sweep;           // What was gone through in full.
  std::vector<GoalResult> goals;
  std::optional<VectorCounts> vectors;
  Profile profile;
  double seconds = 0;
  std::vector<std::string> notes;  // Sentences on how the verdict came about, and on what it leaves out.
  std::string doubt;               // Why the run is no pass, where nothing else in the record shows it.
  std::optional<Finding> finding;  // Refers to the design and the options.

  void add(const Tally& more_tally, const Activity& more_activity, const Profile& more_profile);
};

// Why a run without a failure is no pass; empty if it is one.
[[nodiscard]] std::string doubt_about(const RunRecord& record, bool allow_skipped_vectors);

[[nodiscard]] RunRecord run_stimulus(const Design& design, const ModelLibrary& library, const RunOptions& options);

}  // namespace bitexact
