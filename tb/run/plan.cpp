#include "tb/run/plan.hpp"

#include "tb/dut/design_size.hpp"
#include "tb/dut/model.hpp"
#include "tb/run/stalls.hpp"
#include "tb/sim/packing.hpp"
#include "tb/stimulus/spread.hpp"

namespace bitexact {
namespace {

constexpr std::size_t fewest_power_ups = 16;
constexpr std::size_t bytes_per_batch = 768 << 10;  // So that a batch stays in the processor's caches.
constexpr std::size_t parts_per_episode = 16;
constexpr std::uint64_t cycles_per_turn = 2;  // Of a beat on a bus, at the least.
// A long run goes on in longer episodes, since each costs a power-up and a report.
constexpr std::size_t early_episodes = 32, parts_per_late_episode = 96;

std::uint64_t usual_terms(const Contract& contract) {
  return static_cast<std::uint64_t>(contract.terms().min + contract.terms().max + 1) / 2;
}

std::uint64_t usual_beats(const Design& design) {
  std::uint64_t beats = 1;
  for (const auto* channels : {&design.binding.inputs, &design.binding.outputs}) {
    for (const Channel& channel : *channels) {
      const std::uint64_t own =
          beats_per_case(design.contract, channel, static_cast<int>(usual_terms(design.contract))) *
              channel.pacing.interval +
          channel.pacing.gap;
      beats = design.binding.takes_turns ? beats + cycles_per_turn * own : std::max(beats, own);
    }
  }
  return beats;
}

// The random cases get a fixed amount of work, counted in MACs. Most cells of a systolic array are idle in most cycles,
// and cost as much then. So a case counts for at least as many MACs as the design has cells, times its cycles.
std::uint64_t default_random_cases(const Design& design, std::uint64_t period = 1) {
  constexpr std::uint64_t fewest_cases = 32, most_cases = 200'000, most_macs = 750'000'000, most_results = 12'000'000;
  const std::uint64_t cells = cells_in(design.netlist);
  const std::uint64_t lanes = design.contract.lanes(), beats = usual_beats(design);
  const std::uint64_t macs = std::max(usual_terms(design.contract) * lanes, cells * std::max(beats, period));
  // A large array is given longer: its directed cases alone take a while.
  const std::uint64_t most_beats = lanes >= 64 ? 3'000'000 : 1'000'000;
  return std::max(fewest_cases, std::min({most_cases, most_beats / beats, most_macs / macs, most_results / lanes}));
}

// Those who ask for more random cases than usual get longer runs, and those who ask for far fewer get fewer drills.
PacingOptions pacing_options(const Design& design, const RunOptions& options) {
  const std::uint64_t usual = default_random_cases(design), asked = options.cases.value_or(usual);
  return {.may_stall = options.stalls != 0, .brief = asked<usual / 8, .least_run = asked> usual ? asked : 0};
}

// Parts `from` to `from + count - 1` of `total` cases.
std::vector<Part> parts_of(Part::Source source, std::uint64_t total, std::size_t size, std::uint64_t from,
                           std::size_t count) {
  std::vector<Part> parts;
  for (std::uint64_t first = from * size; first < total && parts.size() < count; first += size) {
    parts.push_back({source, first, static_cast<std::size_t>(std::min<std::uint64_t>(size, total - first))});
  }
  return parts;
}

std::uint64_t groups_of(std::uint64_t total, std::uint64_t size) { return (total + size - 1) / size; }

}  // namespace

std::shared_ptr<Stimulus> stimulus_for(const Design& design, std::uint64_t seed) {
  return Stimulus::of(design.contract, design.binding.results(), seed);
}

std::uint64_t likely_cycles(const Design& design, const RunOptions& options) {
  if (options.seconds) return many_cycles;
  const std::uint64_t cases = std::min<std::uint64_t>(options.cases.value_or(default_random_cases(design)), UINT32_MAX);
  // Stalls add about half, and the directed cases and timings come to a few times the long runs.
  std::uint64_t cycles = cases * usual_beats(design) * 3 / 2;
  if (!has_drills(design, options)) return cycles;
  const Pace pace = likely_pace(design);
  for (const Drill& drill : long_runs(design, pace, pacing_options(design, options)))
    cycles += 2 * drill.length() * pace.period;
  return cycles;
}

Plan::Plan(const Design& design, const RunOptions& options)
    : design_(design),
      options_(options),
      stimulus_(stimulus_for(design, options.seed)),
      sweep_(design.contract, design.binding.free_running()),
      batch_(design.contract, host_for(design)),
      history_(design.contract.formula->has_history() ? design.contract.max_terms() - 1 : 0) {
  const Contract& contract = design.contract;
  const std::size_t bytes_per_case =
      5 * usual_terms(contract) * (contract.rows + contract.cols) + std::size_t{64} * contract.lanes();
  batch_size_ = std::clamp<std::size_t>(bytes_per_batch / bytes_per_case, 2, 2048);
  batch_size_ = std::max(batch_size_, 4 * history_);
  if (!options.uniform) aims_ = stimulus_->aims();
  set_pace(likely_pace(design));
  if (!options.vectors || !contract.is_standard() || design.binding.find(Result::out) == nullptr) return;
  for (const VectorRow& row : *options.vectors) {
    if (case_for(row, contract)) vector_rows.push_back(&row);
  }
}

void Plan::close(const std::vector<std::size_t>& open_goals) {
  closing_goals_.clear();
  std::ranges::copy_if(open_goals, std::back_inserter(closing_goals_),
                       [&](std::size_t goal) { return goals().finish(goal).witness.has_value(); });
}

void Plan::set_pace(const Pace& pace) {
  pace_ = pace;
  random_cases_ =
      options_.cases.value_or(options_.seconds ? UINT64_MAX / 2 : default_random_cases(design_, pace.period));
  if (!has_drills(design_, options_)) return;
  const PacingOptions pacing = pacing_options(design_, options_);
  Random random(options_.seed, UINT64_MAX / 2);
  measuring_ = measuring_drills(design_);
  long_runs_ = long_runs(design_, pace, pacing);
  pacing_ = pacing_drills(design_, pace, pacing, random);
}

// Each x takes one value for a whole power-up, and may take the right one by luck. Under both all zeros and all ones it
// cannot. So where the design can yield an x, the episodes whose cases come only once are repeated under those two.
Episode Plan::episode(Phase phase, std::size_t index) const {
  constexpr std::array fixed_power_ups{power_up_zeros, power_up_ones};
  const std::size_t turns = design_.netlist.has_unknowns ? 1 + fixed_power_ups.size() : 1;
  const std::size_t repeated = repeated_episodes(phase);
  const bool is_repeated = index / turns < repeated;
  const std::size_t turn = is_repeated ? index % turns : 0;
  Episode episode = distinct_episode(phase, is_repeated ? index / turns : index - repeated * (turns - 1));
  if (episode.parts.empty()) return episode;
  episode.is_repeat = turn != 0;
  episode.power_up =
      episode.is_repeat ? fixed_power_ups.at(turn - 1) : random_for(episode.parts.front(), 0).between(1, INT32_MAX - 1);
  return episode;
}

// They are the first of their phase.
std::size_t Plan::repeated_episodes(Phase phase) const {
  if (phase == Phase::directed || phase == Phase::closing) return SIZE_MAX;
  return phase == Phase::random ? sweep_episodes() : 0;
}

std::size_t Plan::sweep_episodes() const {
  return options_.uniform ? 0 : groups_of(sweep_.cases(), batch_size_ * parts_per_episode);
}

Episode Plan::distinct_episode(Phase phase, std::size_t index) const {
  switch (phase) {
    case Phase::directed:
    case Phase::closing: return directed_episode(phase, index);
    case Phase::measuring: return drill_episode(Part::Source::measuring, 1, index);
    case Phase::long_runs: return drill_episode(Part::Source::long_run, 1, index);
    case Phase::pacing: return drill_episode(Part::Source::pacing, parts_per_episode, index);
    case Phase::random: return random_episode(index);
  }
  throw std::logic_error("distinct_episode: invalid Phase");
}

const std::vector<Drill>* Plan::drills_of(Part::Source source) const {
  if (source == Part::Source::measuring) return &measuring_;
  if (source == Part::Source::long_run) return &long_runs_;
  return source == Part::Source::pacing ? &pacing_ : nullptr;
}

Episode Plan::drill_episode(Part::Source source, std::size_t size, std::size_t index) const {
  const std::vector<Drill>& drills = *drills_of(source);
  Episode episode;
  for (std::size_t number = index * size; number < std::min(drills.size(), (index + 1) * size); ++number)
    episode.parts.push_back({.source = source, .first = number, .count = drills[number].cases});
  return episode;
}

std::uint64_t Plan::length(const Part& part) const {
  const auto* drills = drills_of(part.source);
  return drills != nullptr ? drills->at(part.first).length() : part.count;
}

Episode Plan::directed_episode(Phase phase, std::size_t index) const {
  Episode episode;
  if (phase == Phase::directed) {
    const std::size_t size =
        std::clamp<std::size_t>(aims_.size() / (2 * fewest_power_ups), 1, std::max<std::size_t>(batch_size_, 8));
    const std::uint64_t directed = groups_of(aims_.size(), 2 * size);
    episode.parts = index < directed
                        ? parts_of(Part::Source::directed, aims_.size(), size, 2 * index, 2)
                        : parts_of(Part::Source::vectors, vector_rows.size(), batch_size_, index - directed, 1);
  } else {
    // Each has a configuration of its own, which a free-running design can only take with a reset.
    const bool is_alone =
        design_.binding.free_running() && std::ranges::any_of(design_.contract.domains, &Domain::held);
    episode.parts = parts_of(Part::Source::closing, closing_goals_.size(),
                             is_alone ? 1 : std::max<std::size_t>(batch_size_ / (history_ + 1), 1), index, 1);
  }
  return episode;
}

Episode Plan::random_episode(std::size_t index) const {
  if (options_.uniform) {
    // No directed cases went before, so the power-ups have to be here.
    const std::size_t size = std::clamp<std::uint64_t>(random_cases_ / fewest_power_ups, 1, batch_size_);
    if (index < fewest_power_ups) return {.parts = parts_of(Part::Source::random, random_cases_, size, index, 1)};
    return later_episode(size, fewest_power_ups, index - fewest_power_ups);
  }
  const std::uint64_t swept = sweep_episodes();
  if (index < swept)
    return {.parts = parts_of(Part::Source::sweep, sweep_.cases(), batch_size_, index * parts_per_episode,
                              parts_per_episode)};
  return later_episode(batch_size_, 0, index - swept);
}

Episode Plan::later_episode(std::size_t batch_size, std::uint64_t parts_before, std::size_t index) const {
  const std::size_t early = std::min(index, early_episodes);
  return {.parts = parts_of(Part::Source::random, random_cases_, batch_size,
                            parts_before + early * parts_per_episode + (index - early) * parts_per_late_episode,
                            index < early_episodes ? parts_per_episode : parts_per_late_episode)};
}

Random Plan::random_for(const Part& part, int purpose) const {
  return Random(options_.seed, (part.first * 8 + static_cast<int>(part.source)) * 4 + purpose);
}

const Batch& Plan::draw(const Part& part) {
  Random random = random_for(part, 1);
  const bool one_configuration = design_.binding.free_running();
  goals_hit_.clear();
  batch_.clear();
  switch (part.source) {
    case Part::Source::measuring:
    case Part::Source::long_run:
    case Part::Source::pacing: {
      // A change of configuration would empty the design.
      const std::size_t count = part.count + (part.source == Part::Source::measuring ? 0 : history_);
      stimulus_->draw(
          batch_, {.count = count, .one_configuration = true, .terms = drills_of(part.source)->at(part.first).terms},
          random);
      break;
    }
    case Part::Source::sweep: sweep_.draw(*stimulus_, part.first, part.count, random, batch_); break;
    case Part::Source::random:
      stimulus_->draw(batch_,
                      {.count = part.count + history_,
                       .spread = options_.uniform ? Spread::uniform : Spread::matched,
                       .one_configuration = one_configuration || (history_ > 0 && random.one_in(2))},
                      random);
      if (options_.uniform && part.first < fewest_power_ups * part.count) goals_hit_ = goals().sampled_hits(batch_);
      break;
    case Part::Source::directed:
      goals_hit_ = stimulus_->solve(aims_.subspan(part.first, part.count), one_configuration, random, batch_);
      break;
    case Part::Source::closing:
      goals_hit_.assign(&closing_goals_[part.first], &closing_goals_[part.first] + part.count);
      for (const std::size_t goal : goals_hit_)
        spread(goals().finish(goal).witness.value(), true, nullptr, random, batch_);
      break;
    case Part::Source::vectors:
      for (std::size_t i = part.first; i < part.first + part.count; ++i)
        batch_.push_back(case_for(*vector_rows[i], design_.contract).value());
      break;
  }
  return batch_;
}

Timing Plan::timing(const Part& part) const {
  if (const auto* drills = drills_of(part.source)) return drills->at(part.first).timing;
  Random random = random_for(part, 2);
  // Directed parts take the kinds of stall in turn, so that a run of any length has them all.
  const bool directed = part.source == Part::Source::directed || options_.uniform;
  const std::uint64_t turn = directed ? part.first / part.count : random.next();
  Timing timing = options_.stalls ? steady_stalls(design_.binding, *options_.stalls, random)
                                  : mixed_stalls(design_.binding, turn, random);
  if (design_.binding.reset && turn % (directed ? 3 : 32) == 2) {
    timing.reset_after =
        1 + static_cast<int>(random.below(std::min<std::uint64_t>(3 * usual_beats(design_) + 8, 4096)));
  }
  return timing;
}

Segment Plan::segment(const Part& part) {
  const Batch& batch = draw(part);
  Segment segment{.timing = timing(part)};
  for (std::size_t index = 0; index < batch.size(); ++index) segment.cases.push_back(batch[index]);
  return segment;
}

}  // namespace bitexact
