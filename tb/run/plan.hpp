// The plan of a run: which cases go to the design after which power-up, and with which stalls. All of it follows from
// the seed, so no result depends on which worker does what.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tb/design/design.hpp"
#include "tb/run/pacing.hpp"
#include "tb/stimulus/stimulus.hpp"
#include "tb/stimulus/sweep.hpp"
#include "tb/vectors/vectors.hpp"

namespace bitexact {

struct RunOptions {
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> cases;  // Random cases. With neither this nor `seconds`, a fraction of a second's worth.
  std::optional<double> seconds;
  std::optional<int> stalls;  // Percent. By default, full rate and several kinds of stalls take turns.
  int jobs = 1;
  bool uniform = false;  // Only uniform random cases, as a plain testbench would use.
  std::optional<std::vector<VectorRow>> vectors;
  bool stop_at_first = false;  // If not, a wrong value ends the run only once the directed cases are through.
  fs::path coverage_folder;    // Where a model that counts coverage leaves a file for each power-up.
};

// Each phase starts when the one before it has ended.
enum class Phase {
  directed,   // And the vectors.
  closing,    // For the goals that those left open.
  measuring,  // Finds the design's latency and period, one episode for each.
  long_runs,  // Finds its capacity too.
  pacing,     // The other directed timings.
  random,     // After the sweep.
};

// Whether a run has the three phases of directed timings.
[[nodiscard]] inline bool has_drills(const Design& design, const RunOptions& options) {
  return design.binding.clock && !options.uniform;
}

// The cases of one segment.
struct Part {
  enum class Source { directed, vectors, closing, sweep, random, measuring, long_run, pacing };
  Source source = Source::random;
  std::uint64_t first = 0;  // Or the number of a drill.
  std::size_t count = 0;    // In one lap.
};

// What follows one power-up.
struct Episode {
  int power_up = 1;
  std::vector<Part> parts;
  bool is_repeat = false;  // Of the episode before it, from another power-up.
};

[[nodiscard]] std::shared_ptr<Stimulus> stimulus_for(const Design& design, std::uint64_t seed);

// About how many cycles a run will take if it passes.
[[nodiscard]] std::uint64_t likely_cycles(const Design& design, const RunOptions& options);

// The design and the options must outlive it.
class Plan {
 public:
  Plan(const Design& design, const RunOptions& options);

  // No parts: the phase has ended.
  [[nodiscard]] Episode episode(Phase phase, std::size_t index) const;
  // Valid until the next call.
  const Batch& draw(const Part& part);
  [[nodiscard]] Timing timing(const Part& part) const;
  [[nodiscard]] Segment segment(const Part& part);

  // Cases through all laps.
  [[nodiscard]] std::uint64_t length(const Part& part) const;

  // Sizes the long runs, the pacing phase and the random one. Until then they follow likely_pace().
  void set_pace(const Pace& pace);
  [[nodiscard]] const Pace& pace() const { return pace_; }
  [[nodiscard]] std::uint64_t random_cases() const { return random_cases_; }

  [[nodiscard]] Goals& goals() const { return stimulus_->goals; }
  // Gives the closing phase a case for each of these goals that has one.
  void close(const std::vector<std::size_t>& open_goals);
  // The goals that the batch which was drawn last hits.
  [[nodiscard]] const std::vector<std::size_t>& goals_hit() const { return goals_hit_; }
  [[nodiscard]] const Sweep& sweep() const { return sweep_; }

  std::vector<const VectorRow*> vector_rows;  // Those that the design can be given.

 private:
  [[nodiscard]] Random random_for(const Part& part, int purpose) const;
  [[nodiscard]] std::size_t repeated_episodes(Phase phase) const;
  [[nodiscard]] std::size_t sweep_episodes() const;
  [[nodiscard]] Episode distinct_episode(Phase phase, std::size_t index) const;
  [[nodiscard]] Episode directed_episode(Phase phase, std::size_t index) const;
  [[nodiscard]] Episode drill_episode(Part::Source source, std::size_t size, std::size_t index) const;
  [[nodiscard]] const std::vector<Drill>* drills_of(Part::Source source) const;
  [[nodiscard]] Episode random_episode(std::size_t index) const;
  [[nodiscard]] Episode later_episode(std::size_t batch_size, std::uint64_t parts_before, std::size_t index) const;

  const Design& design_;
  const RunOptions& options_;
  std::shared_ptr<Stimulus> stimulus_;
  Sweep sweep_;
  std::span<const Aim> aims_;
  std::vector<std::size_t> closing_goals_, goals_hit_;
  Batch batch_;
  std::size_t history_ = 0;  // The cases that past() reaches back over.
  std::size_t batch_size_ = 0;
  std::uint64_t random_cases_ = 0;
  Pace pace_;
  std::vector<Drill> measuring_, long_runs_, pacing_;
};

}  // namespace bitexact
