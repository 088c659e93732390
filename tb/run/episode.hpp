// One episode, run in a worker, and its report to the parent.
#pragma once

#include <functional>
#include <set>

#include "tb/run/runner.hpp"

namespace bitexact {

struct EpisodeReport {
  struct Failure {
    std::size_t part = 0, index = 0;
    std::optional<ProtocolFault> fault;
    bool wrong_raw = false;
    std::string wrong_vector;

    [[nodiscard]] static Failure of(std::size_t part, const ProtocolFault& fault) {
      return {part, std::max<std::size_t>(fault.cases_started, 1) - 1, fault};
    }
  };

  Tally tally;
  Activity activity;
  Profile profile;
  std::set<std::size_t> goals_hit;
  std::uint64_t wrong_vectors = 0;
  std::optional<Failure> failure;

  [[nodiscard]] Value to_value() const;
  [[nodiscard]] static EpisodeReport from_value(const Value& value);
};

// The batches that follow one power-up, wherever they come from.
struct Script {
  int power_up = 1;
  std::size_t parts = 0;
  std::function<const Batch&(std::size_t part)> batch;
  std::function<Timing(std::size_t part)> timing;
  // After each comparison. `mismatch` is set if it has just become the report's failure.
  std::function<void(std::size_t part, const Batch&, const std::optional<Mismatch>& mismatch, EpisodeReport&)> compared;
  bool stop_at_failure = false;    // A fault in the protocol ends the episode either way.
  bool fault_comes_first = false;  // Such a fault is the failure even after a wrong value.
};

// The design and the model must outlive it.
class EpisodeRunner {
 public:
  EpisodeRunner(const Design& design, const ModelInterface& model) : bench_(design, model) {}

  // The report's failure is the first one, but that a wrong sum comes before any wrong output.
  EpisodeReport run(const Script& script);
  // An episode of a plan, with its vectors checked and its goals counted.
  EpisodeReport run(Plan& plan, const Episode& episode, bool stop_at_failure);

  // Of the last batch.
  [[nodiscard]] const Results& observed() const { return observed_; }

 private:
  void compare_vectors(const Plan& plan, const Part& part, std::size_t part_index, EpisodeReport& report) const;

  Bench bench_;
  Results observed_;
  Checker checker_;
};

}  // namespace bitexact
