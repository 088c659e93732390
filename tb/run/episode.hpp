// One episode, run in a worker, and its report to the parent.
#pragma once

#include <set>

#include "tb/run/runner.hpp"
#include "tb/stimulus/goals.hpp"

namespace bitexact {

struct EpisodeReport {
  struct Failure {
    std::size_t part = 0, index = 0;
    std::optional<ProtocolFault> fault;
    bool wrong_raw = false;
    std::string wrong_vector;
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

// Everything that it is given must outlive it.
class EpisodeRunner {
 public:
  EpisodeRunner(const Design& design, const ModelInterface& model, Plan& plan, std::span<const Goal> open_goals)
      : plan_(plan), open_goals_(open_goals), bench_(design, model) {}

  EpisodeReport run(const Episode& episode, bool stop_at_mismatch);

 private:
  void compare_vectors(const Part& part, std::size_t part_index, EpisodeReport& report) const;

  Plan& plan_;
  std::span<const Goal> open_goals_;
  Bench bench_;
  Results observed_;
  Checker checker_;
};

}  // namespace bitexact
