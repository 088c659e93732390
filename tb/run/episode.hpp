// One episode, played in a worker, and its report to the parent.
#pragma once

#include <set>

#include "tb/run/runner.hpp"

namespace bitexact {

struct EpisodeReport {
  struct Failure {
    std::size_t part = 0, index = 0;
    std::optional<ProtocolFault> fault;
    bool wrong_raw = false;
    std::string wrong_vector;
    BITEXACT_MEMBERS(part, index, fault, wrong_raw, wrong_vector)

    [[nodiscard]] static Failure of(std::size_t part, const ProtocolFault& fault) {
      return {.part = part, .index = std::max<std::size_t>(fault.cases_started, 1) - 1, .fault = fault};
    }
  };

  Tally tally;
  Activity activity;
  Profile profile;
  std::set<std::size_t> goals_hit;
  std::uint64_t wrong_vectors = 0;
  std::optional<Failure> failure;
  BITEXACT_MEMBERS(tally, activity, profile, goals_hit, wrong_vectors, failure)
};

// Takes the player's counts, and so leaves it ready for the next episode.
[[nodiscard]] EpisodeReport take_report(Player& player, const Outcome& outcome);

// The design and the model must outlive it.
class EpisodeRunner {
 public:
  EpisodeRunner(const Design& design, const ModelInterface& model) : player_(design, model) {}

  // Plays it with its vectors checked and its goals counted.
  EpisodeReport run(Plan& plan, const Episode& episode, bool stop_at_failure);

 private:
  Player player_;
};

}  // namespace bitexact
