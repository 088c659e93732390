// Greedy: a change is kept if the design still fails in the same way. Whole segments go first. Then, twice over, each
// segment loses its resets, stalls, laps and cases, and the few cases that are left get simpler values.
#include "tb/explain/shrink.hpp"

#include "tb/explain/exhibit.hpp"
#include "tb/explain/shrink_search.hpp"

namespace bitexact {
namespace {

constexpr std::int64_t work_budget = 60'000'000;  // Cycles, each weighted by the size of the tile.
constexpr std::int64_t least_long_trials = 8;     // A scenario that uses that up at once gets this many tries.
constexpr std::int64_t work_of_a_case = 200;
constexpr int most_trials = 4000;
constexpr std::size_t most_cases_unrolled = 200, most_pauses_simplified = 6;

bool fail_alike(const Outcome& a, const Outcome& b) {
  if (a.fault && b.fault) return a.fault->kind == b.fault->kind || (is_a_hang(a) && is_a_hang(b));
  return a.mismatch && b.mismatch && a.mismatch->is_raw_stage == b.mismatch->is_raw_stage;
}

std::uint32_t lowest_of(std::uint32_t signals) { return signals & (0 - signals); }

class HistoryShrinker {
 public:
  explicit HistoryShrinker(ShrinkSearch& search) : search_(search), best_(search.best()) {}

  void run() {
    cut_after_failure();
    for (std::size_t segment = best_.segments.size(); segment-- > 0;) shrink_history(segment);
  }

 private:
  template <class Change>
  bool attempt_on_timing(std::size_t index, Change change) {
    return search_.attempt([&](Scenario& trial) {
      change(trial.segments[index].timing);
      return true;
    });
  }

  // Finds the least count from `least` on with which the design still fails, if it fails with every greater one. Small
  // counts are cheap and limits are mostly powers of two, so it doubles before it bisects. fails() must keep a success.
  template <class Fails>
  static void lower(std::size_t count, std::size_t least, Fails fails) {
    for (std::size_t trial = least; trial < count; trial = std::bit_ceil(trial + 1)) {
      if (fails(trial)) {
        count = trial;
      } else {
        least = trial + 1;
      }
    }
    if (least + 1 < count && !fails(count - 1)) return;
    while (least < count) {
      const std::size_t middle = (least + count) / 2;
      if (fails(middle)) {
        count = middle;
      } else {
        least = middle + 1;
      }
    }
  }

  void cut_after_failure() {
    const Segment& last = best_.segments.back();
    const Outcome& outcome = search_.outcome();
    const std::size_t lap = outcome.fault ? outcome.fault->cases_started / last.cases.size() : outcome.lap;
    if (lap + 2 < last.timing.laps)
      attempt_on_timing(best_.segments.size() - 1, [&](Timing& timing) { timing.laps = lap + 2; });
  }

  // A run that has to be long is left with few cases and many laps, and any other with one lap.
  void shrink_laps(std::size_t index) {
    const Segment& segment = best_.segments[index];
    if (segment.timing.laps == 1 || attempt_on_timing(index, [](Timing& timing) { timing.laps = 1; })) return;
    for (const std::size_t count : {1, 3}) {
      if (segment.length() <= most_cases_unrolled || segment.cases.size() <= count) break;
      search_.attempt([&](Scenario& trial) {
        trial.segments[index].timing.laps = (segment.length() + count - 1) / count;
        trial.segments[index].cases.resize(count);
        return true;
      });
    }
    lower(segment.timing.laps, 1,
          [&](std::size_t laps) { return attempt_on_timing(index, [&](Timing& timing) { timing.laps = laps; }); });
    if (segment.timing.laps == 1 || segment.length() > most_cases_unrolled) return;
    search_.attempt([&](Scenario& trial) {
      auto& [cases, timing] = trial.segments[index];
      for (; timing.laps > 1; --timing.laps) cases.insert(cases.end(), segment.cases.begin(), segment.cases.end());
      return true;
    });
  }

  // Leaves the fewest pauses, each as early and as short as it can be.
  void shrink_pauses(std::size_t index) {
    const std::vector<Pause>& pauses = best_.segments[index].timing.pauses;
    const auto attempt_on_pause = [&](std::size_t number, auto change) {
      return attempt_on_timing(index, [&](Timing& timing) { change(timing.pauses[number]); });
    };
    for (std::size_t half = std::bit_ceil(pauses.size()) / 2; half > 0; half /= 2) {
      if (half >= pauses.size()) continue;
      const auto keep = [&](std::size_t from, std::size_t to) {
        return attempt_on_timing(index, [&](Timing& timing) {
          timing.pauses.assign(pauses.begin() + static_cast<std::ptrdiff_t>(from),
                               pauses.begin() + static_cast<std::ptrdiff_t>(to));
        });
      };
      if (!keep(0, half)) keep(half, pauses.size());
    }
    // Moved to the start, a pause no longer needs the cases before it.
    for (std::size_t number = 0; number < pauses.size() && pauses.size() <= most_pauses_simplified; ++number) {
      for (std::size_t cases = 0; cases < std::min<std::size_t>(pauses[number].cases, 3); ++cases)
        attempt_on_pause(number, [&](Pause& pause) { pause.cases = cases; });
      for (std::size_t beats = 0; beats < std::min<std::size_t>(pauses[number].beats, 2); ++beats)
        attempt_on_pause(number, [&](Pause& pause) { pause.beats = beats; });
    }
    shrink_laps(index);
    for (std::size_t number = 0; number < pauses.size() && pauses.size() <= most_pauses_simplified; ++number) {
      for (std::uint32_t left = pauses[number].signals; left != 0; left &= left - 1) {
        if (!std::has_single_bit(pauses[number].signals))
          attempt_on_pause(number, [&](Pause& pause) { pause.signals &= ~lowest_of(left); });
      }
      lower(pauses[number].cycles, 1, [&](std::size_t cycles) {
        return attempt_on_pause(number, [&](Pause& pause) { pause.cycles = static_cast<int>(cycles); });
      });
    }
  }

  void shrink_history(std::size_t index) {
    const Segment& segment = best_.segments[index];
    const auto on_timing = [&](auto change) { return attempt_on_timing(index, change); };
    if (segment.timing.reset_after > 0) on_timing([](Timing& timing) { timing.reset_after = 0; });
    if (!segment.timing.stalls.empty()) on_timing([](Timing& timing) { timing.stalls.clear(); });
    if (!segment.timing.pauses.empty()) on_timing([](Timing& timing) { timing.pauses.clear(); });
    if (segment.timing.waits_for_valid != 0) on_timing([](Timing& timing) { timing.waits_for_valid = 0; });
    for (std::uint32_t left = segment.timing.waits_for_valid; left != 0; left &= left - 1) {
      if (!std::has_single_bit(segment.timing.waits_for_valid))
        on_timing([&](Timing& timing) { timing.waits_for_valid &= ~lowest_of(left); });
    }
    shrink_pauses(index);
    std::uint32_t signals = 0;
    for (const std::uint32_t mask : segment.timing.stalls) signals |= mask;
    for (; signals != 0; signals &= signals - 1) {
      on_timing([&](Timing& timing) {
        for (std::uint32_t& mask : timing.stalls) mask &= ~lowest_of(signals);
      });
    }
    const auto remove_cases = [&] {
      if (segment.timing.laps > 1) return;
      search_.remove_chunks([&] { return segment.cases.size(); },
                            [&](Scenario& trial, std::size_t from, std::size_t to) {
                              return erase_some(trial.segments[index].cases, from, to);
                            });
    };
    if (!segment.timing.stalls.empty() && segment.timing.laps == 1) try_short_stalled_runs(index);
    remove_cases();
    for (int cycles = 1; cycles < segment.timing.reset_after; cycles += 1 + cycles / 4)
      on_timing([&](Timing& timing) { timing.reset_after = cycles; });
    shrink_stalls(index);
    if (!segment.timing.stalls.empty()) remove_cases();
  }

  // Removing cases moves the rest against the stalls, so first look for another place in the pattern that needs few.
  void try_short_stalled_runs(std::size_t index) {
    constexpr std::size_t places = 12;
    for (std::size_t count = 1; count < std::min<std::size_t>(best_.segments[index].cases.size(), 64); count *= 2) {
      for (std::size_t place = 0; place < places; ++place) {
        const bool found = search_.attempt([&](Scenario& trial) {
          auto& [cases, timing] = trial.segments[index];
          cases.erase(cases.begin(), cases.end() - static_cast<std::ptrdiff_t>(count));
          std::ranges::rotate(timing.stalls, timing.stalls.begin() +
                                                 static_cast<std::ptrdiff_t>(place * timing.stalls.size() / places));
          return true;
        });
        if (found) return;
      }
    }
  }

  void shrink_stalls(std::size_t index) {
    const std::vector<std::uint32_t>& stalls = best_.segments[index].timing.stalls;
    for (std::size_t length = 8; best_.segments[index].timing.repeat && !stalls.empty() && length <= 1 << 16;
         length *= 2) {
      search_.attempt([&](Scenario& trial) {
        Timing& timing = trial.segments[index].timing;
        timing.stalls.resize(length);
        for (std::size_t cycle = 0; cycle < length; ++cycle) timing.stalls[cycle] = stalls[cycle % stalls.size()];
        timing.repeat = false;
        return true;
      });
    }
    if (best_.segments[index].timing.repeat) return;
    search_.remove_chunks([&] { return stalls.size(); },
                          [&](Scenario& trial, std::size_t from, std::size_t to) {
                            return erase_some(trial.segments[index].timing.stalls, from, to);
                          });
    search_.remove_chunks([&] { return stalls.size(); },
                          [&](Scenario& trial, std::size_t from, std::size_t to) {
                            std::fill_n(&trial.segments[index].timing.stalls[from], to - from, 0);
                            return trial.segments[index].timing.stalls != stalls;
                          });
  }

  ShrinkSearch& search_;
  const Scenario& best_;
};

}  // namespace

ShrinkSearch::ShrinkSearch(Player& player, Scenario scenario, Outcome outcome)
    : player_(player), best_(std::move(scenario)), outcome_(std::move(outcome)) {
  best_.segments.resize(outcome_.segment + 1);
}

bool ShrinkSearch::attempt(const Change& change) {
  if (work_ > std::max(work_budget, least_long_trials * longest_trial_) || ++trials_ > most_trials) return false;
  Scenario trial = best_;
  if (!change(trial)) return false;
  const std::uint64_t before = player_.bench.activity.cycles;
  const Outcome outcome = player_.play(trial);

  const auto cycles = static_cast<std::int64_t>(player_.bench.activity.cycles - before);
  const std::int64_t work = cycles * (8 + contract().lanes() / 4);
  work_ += work;
  longest_trial_ = std::max(longest_trial_, work);
  for (const Segment& segment : trial.segments) work_ += std::ssize(segment.cases) * work_of_a_case;
  if (!fail_alike(outcome, outcome_) || outcome.segment + 1 != trial.segments.size()) return false;
  if (trial.segments.size() == best_.segments.size()) {
    std::ranges::move(trial.segments, best_.segments.begin());
    best_.quiet_idle = trial.quiet_idle;
  } else {
    best_ = std::move(trial);
  }
  outcome_ = outcome;
  return true;
}

void ShrinkSearch::remove_chunks(const std::function<std::size_t()>& size, const Removal& remove) {
  constexpr std::size_t most_chunks = 64;
  for (std::size_t chunk = std::bit_ceil(size()); chunk > 0 && chunk * most_chunks >= size(); chunk /= 2) {
    for (std::size_t to = size(); to > 0;) {
      const std::size_t from = to - std::min(to, chunk);
      attempt([&](Scenario& trial) { return remove(trial, from, to); });
      to = std::min(size(), from);
    }
  }
}

Scenario shrink(Player& player, Scenario scenario, const Outcome& outcome) {
  ShrinkSearch search(player, std::move(scenario), outcome);
  // First, or junk would take the place of a neighbouring case that the failure needs.
  search.attempt([](Scenario& trial) { return !std::exchange(trial.quiet_idle, true); });
  search.remove_chunks(
      [&] { return search.best().segments.size(); },
      [](Scenario& trial, std::size_t from, std::size_t to) { return erase_some(trial.segments, from, to); });
  for (int pass = 0; pass < 2; ++pass) {
    HistoryShrinker(search).run();
    simplify_values(search);
  }
  return search.best();
}

}  // namespace bitexact
