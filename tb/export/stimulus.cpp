#include "tb/export/stimulus.hpp"

namespace bitexact {
namespace {

// Such simulators run some ten thousand cycles, or a million products, in a second.
constexpr std::uint64_t random_cycles = 10'000, random_products = 500'000;
constexpr std::uint64_t longest_sweep = 16'384;

// How many cases of the greatest length fit in so many cycles and products.
std::uint64_t cases_within(const Design& design, std::uint64_t cycles, std::uint64_t products) {
  const std::uint64_t products_each = static_cast<std::uint64_t>(design.contract.max_terms()) * design.contract.lanes();
  return std::min(cycles / input_beats(design, design.contract.max_terms()), products / products_each);
}

class PlanExport {
 public:
  PlanExport(Vectors& vectors, const Design& design, const RunOptions& options)
      : vectors_(vectors), design_(design), plan_(design, options) {
    for (std::size_t goal = 0; goal < plan_.goals().size() && !options.uniform; ++goal) open_.push_back(goal);
  }

  void add(Extent extent) {
    add_phase(Phase::directed);
    plan_.close(open_);
    add_phase(Phase::closing);
    if (extent == Extent::whole) {
      add_phase(Phase::long_runs);
      add_phase(Phase::pacing);
      sweeps_ = plan_.sweep().cases() <= cases_within(design_, longest_sweep, random_products);
    }
    add_phase(Phase::random);
  }

 private:
  void add_phase(Phase phase) {
    for (std::size_t index = 0;; ++index) {
      const Episode episode = plan_.episode(phase, index);
      const std::vector<Part>& parts = episode.parts;
      if (parts.empty()) return;
      if (episode.is_repeat || (parts.front().source == Part::Source::sweep && !sweeps_)) continue;
      for (const Part& part : parts) {
        const Batch& batch = plan_.draw(part);
        if (batch.size() == 0) continue;
        Timing timing = plan_.timing(part);
        // Nothing has measured how much the design holds. A long run that starts with a pause fills any, so this is
        // where it is reset when full.
        if (phase == Phase::long_runs && !timing.pauses.empty()) timing.reset_after = most_stall_cycles;
        vectors_.add(batch, timing, {.is_first = &part == &parts.front(), .is_last = &part == &parts.back()});
        for (const std::size_t goal : plan_.goals_hit()) std::erase(open_, goal);
      }
    }
  }

  Vectors& vectors_;
  const Design& design_;
  Plan plan_;
  std::vector<std::size_t> open_;  // Goals.
  bool sweeps_ = false;
};

}  // namespace

void add_scenario(Vectors& vectors, const Design& design, const Scenario& scenario) {
  vectors.valid_follows_reset = scenario.valid_follows_reset;
  vectors.quiet_idle = scenario.quiet_idle;
  Batch batch(design.contract, host_for(design));
  for (const Segment& segment : scenario.segments) {
    batch.clear();
    for (const Case& tile : segment.cases) batch.push_back(tile);
    if (batch.size() > 0) vectors.add(batch, segment.timing, {.is_last = &segment == &scenario.segments.back()});
  }
}

void add_plan(Vectors& vectors, const Design& design, RunOptions options, Extent extent) {
  if (!options.cases) options.cases = std::max<std::uint64_t>(8, cases_within(design, random_cycles, random_products));
  PlanExport(vectors, design, options).add(extent);
}

}  // namespace bitexact
