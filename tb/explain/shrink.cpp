#include "tb/explain/shrink.hpp"

namespace bitexact {
namespace {

constexpr std::int64_t work_budget = 60'000'000;  // Cycles, each weighted by the size of the tile.
constexpr std::int64_t least_long_trials = 8;     // A scenario that uses that up at once gets this many tries.
constexpr int most_trials = 4000;
constexpr std::size_t most_cases_unrolled = 200;
constexpr std::size_t most_cases_simplified = 6;

class Shrinker {
 public:
  Shrinker(Player& player, Scenario scenario, const Outcome& outcome)
      : player_(player), contract_(player.batch.contract()), best_(std::move(scenario)), outcome_(outcome) {}

  Scenario run() {
    best_.segments.resize(outcome_.segment + 1);
    // First, or junk would take the place of a neighbouring case that the failure needs.
    attempt([](Scenario& trial) { return !std::exchange(trial.quiet_idle, true); });
    remove_chunks([&] { return best_.segments.size(); },
                  [](Scenario& trial, std::size_t from, std::size_t to) { return erase(trial.segments, from, to); });
    for (int pass = 0; pass < 2; ++pass) {
      cut_after_failure();
      for (std::size_t segment = best_.segments.size(); segment-- > 0;) shrink_history(segment);
      std::vector<Case>& cases = best_.segments.back().cases;
      if (!contract_.is_standard()) {
        simplify_inputs();
        continue;
      }
      for (std::size_t index = 0; index < cases.size() && cases.size() <= most_cases_simplified; ++index)
        simplify(index);
    }
    return std::move(best_);
  }

 private:
  // Leaves at least one item.
  template <class Items>
  static bool erase(Items& items, std::size_t from, std::size_t to) {
    if (to - from >= items.size()) return false;
    items.erase(items.begin() + from, items.begin() + to);
    return true;
  }

  // Keeps the change if the design still fails alike. `change` gives false if it has nothing to do.
  template <class Change>
  bool attempt(Change change) {
    if (work_ > std::max(work_budget, least_long_trials * longest_trial_) || ++trials_ > most_trials) return false;
    Scenario trial = best_;
    if (!change(trial)) return false;
    const std::uint64_t before = player_.bench.activity.cycles;
    const Outcome outcome = player_.play(trial);

    const std::int64_t work =
        static_cast<std::int64_t>(player_.bench.activity.cycles - before) * (8 + contract_.lanes() / 4);
    work_ += work;
    longest_trial_ = std::max(longest_trial_, work);
    for (const Segment& segment : trial.segments) work_ += std::ssize(segment.cases) * 200;
    if (!fail_alike(outcome, outcome_) || outcome.segment + 1 != trial.segments.size()) return false;
    // Element by element, so that references to the segments stay good.
    if (trial.segments.size() == best_.segments.size()) {
      std::ranges::move(trial.segments, best_.segments.begin());
      best_.quiet_idle = trial.quiet_idle;
    } else {
      best_ = std::move(trial);
    }
    outcome_ = outcome;
    return true;
  }

  // Tries remove(trial, from, to) on halves, then quarters, and so on, from the end.
  template <class Size, class Remove>
  void remove_chunks(Size size, Remove remove) {
    constexpr std::size_t most_chunks = 64;
    for (std::size_t chunk = std::bit_ceil(size()); chunk > 0 && chunk * most_chunks >= size(); chunk /= 2) {
      for (std::size_t to = size(); to > 0; to = std::min(size(), to - std::min(to, chunk))) {
        attempt([&](Scenario& trial) { return remove(trial, to - std::min(to, chunk), to); });
      }
    }
  }

  template <class Change>
  bool attempt_on_timing(std::size_t index, Change change) {
    return attempt([&](Scenario& trial) {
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
    const std::size_t lap = outcome_.fault ? outcome_.fault->cases_started / last.cases.size() : outcome_.lap;
    if (lap + 2 < last.timing.laps)
      attempt_on_timing(best_.segments.size() - 1, [&](Timing& timing) { timing.laps = lap + 2; });
  }

  // A run that has to be long is left with few cases and many laps, and any other with one lap.
  void shrink_laps(std::size_t index) {
    const Segment& segment = best_.segments[index];
    if (segment.timing.laps == 1 || attempt_on_timing(index, [](Timing& timing) { timing.laps = 1; })) return;
    for (const std::size_t count : {1, 3}) {
      if (segment.length() <= most_cases_unrolled || segment.cases.size() <= count) break;
      attempt([&](Scenario& trial) {
        trial.segments[index].timing.laps = (segment.length() + count - 1) / count;
        trial.segments[index].cases.resize(count);
        return true;
      });
    }
    lower(segment.timing.laps, 1,
          [&](std::size_t laps) { return attempt_on_timing(index, [&](Timing& timing) { timing.laps = laps; }); });
    if (segment.timing.laps == 1 || segment.length() > most_cases_unrolled) return;
    attempt([&](Scenario& trial) {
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
    for (std::size_t number = 0; number < pauses.size() && pauses.size() <= most_cases_simplified; ++number) {
      for (std::size_t cases = 0; cases < std::min<std::size_t>(pauses[number].cases, 3); ++cases)
        attempt_on_pause(number, [&](Pause& pause) { pause.cases = cases; });
      for (std::size_t beats = 0; beats < std::min<std::size_t>(pauses[number].beats, 2); ++beats)
        attempt_on_pause(number, [&](Pause& pause) { pause.beats = beats; });
    }
    shrink_laps(index);
    for (std::size_t number = 0; number < pauses.size() && pauses.size() <= most_cases_simplified; ++number) {
      for (std::uint32_t left = pauses[number].signals; left != 0; left &= left - 1) {
        if (!std::has_single_bit(pauses[number].signals))
          attempt_on_pause(number, [&](Pause& pause) { pause.signals &= ~(left & (0 - left)); });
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
        on_timing([&](Timing& timing) { timing.waits_for_valid &= ~(left & (0 - left)); });
    }
    shrink_pauses(index);
    std::uint32_t signals = 0;
    for (const std::uint32_t mask : segment.timing.stalls) signals |= mask;
    for (; signals != 0; signals &= signals - 1) {
      on_timing([&](Timing& timing) {
        for (std::uint32_t& mask : timing.stalls) mask &= ~(signals & (0 - signals));
      });
    }
    const auto remove_cases = [&] {
      if (segment.timing.laps > 1) return;
      remove_chunks([&] { return segment.cases.size(); },
                    [&](Scenario& trial, std::size_t from, std::size_t to) {
                      return erase(trial.segments[index].cases, from, to);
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
        const bool found = attempt([&](Scenario& trial) {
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
      attempt([&](Scenario& trial) {
        Timing& timing = trial.segments[index].timing;
        timing.stalls.resize(length);
        for (std::size_t cycle = 0; cycle < length; ++cycle) timing.stalls[cycle] = stalls[cycle % stalls.size()];
        timing.repeat = false;
        return true;
      });
    }
    if (best_.segments[index].timing.repeat) return;
    remove_chunks([&] { return stalls.size(); },
                  [&](Scenario& trial, std::size_t from, std::size_t to) {
                    return erase(trial.segments[index].timing.stalls, from, to);
                  });
    remove_chunks([&] { return stalls.size(); },
                  [&](Scenario& trial, std::size_t from, std::size_t to) {
                    std::fill_n(&trial.segments[index].timing.stalls[from], to - from, 0);
                    return trial.segments[index].timing.stalls != stalls;
                  });
  }

  [[nodiscard]] const Case& best_case(std::size_t index) const { return best_.segments.back().cases[index]; }

  template <class Change>
  bool change_case(Scenario& trial, std::size_t index, Change change) const {
    Case& tile = trial.segments.back().cases[index];
    change(tile);
    bool ordered = true;
    for (int col = 0; col < contract_.cols; ++col)
      ordered &= tile.at(Key::clamp_min, col) <= tile.at(Key::clamp_max, col);
    return ordered && tile != best_case(index) && !misfit_input(contract_, tile);
  }

  template <class Change>
  bool attempt_on(std::size_t index, Change change) {
    return attempt([&](Scenario& trial) { return change_case(trial, index, change); });
  }

  void simplify(std::size_t index) {
    const int row = outcome_.mismatch ? outcome_.mismatch->row : 0,
              col = outcome_.mismatch ? outcome_.mismatch->col : 0;
    const Case blank(contract_);
    if (contract_.multiplies) simplify_operands(index, row, col);
    for (const Key key : std::span(all_keys).subspan(static_cast<int>(Key::acc))) {
      if (key == Key::terms || blank.values[key].empty()) continue;
      const Wide plain = key == Key::multiplier ? contract_[key].range.nearest(1) : blank.values[key][0];
      if (attempt_on(index, [&](Case& tile) { tile.fill(key, plain); })) continue;
      const std::size_t kept = key == Key::acc ? row * contract_.cols + col : contract_[key].per_column ? col : 0;
      attempt_on(index, [&](Case& tile) {
        tile.values[key] = blank.values[key];
        tile.values[key][kept] = best_case(index).values[key][kept];
      });
      if (!is_choice(key)) shrink_number(index, plain, [&](Case& tile) -> Wide& { return tile.values[key][kept]; });
    }
    // Neither of these changes the scaled value, and both leave smaller numbers.
    for (int places = 16; places > 0 && contract_.out; places /= 2) {
      for (const Key key : {Key::multiplier, contract_.multiplies ? Key::bias : Key::acc}) {
        attempt_on(index, [&](Case& tile) {
          for (Wide& value : tile.values[key]) value = value >> places;
          for (Wide& value : tile.values[Key::shift]) value -= places;
        });
      }
    }
  }

  // Of any formula. Configuration changes in all the cases together, or they would no longer share it.
  void simplify_inputs() {
    constexpr std::size_t most_values_shrunk = 16;
    const std::size_t cases = best_.segments.back().cases.size();
    if (cases > most_cases_simplified + (contract_.formula->has_history() ? contract_.max_terms() : 0)) return;
    for (std::size_t index = 0; index < cases; ++index) remove_terms(index);
    for (const InputId input : contract_.inputs()) {
      const Domain& domain = contract_.domains[input];
      if (input == terms_input || domain.constant() || !domain.fixed.empty()) continue;
      const Wide plain = domain.range.nearest(0);
      for (std::size_t index = 0; index < (domain.held ? 1 : cases); ++index) {
        const auto set = [&](Scenario& trial, std::size_t from, std::size_t to, const Wide& value) {
          bool changed = false;
          for (std::size_t one = index; one < (domain.held ? cases : index + 1); ++one) {
            Case& tile = trial.segments.back().cases[one];
            for (std::size_t i = from; i < std::min(to, tile.count(contract_, input)); ++i)
              tile.set(contract_, input, i, value);
            if (tile == best_case(one)) continue;
            if (!change_case(trial, one, [](Case&) {})) return false;
            changed = true;
          }
          return changed;
        };
        const std::size_t count = best_case(index).count(contract_, input);
        remove_chunks([&] { return count; },
                      [&](Scenario& trial, std::size_t from, std::size_t to) { return set(trial, from, to, plain); });
        for (std::size_t i = 0, shrunk = 0; i < count && shrunk < most_values_shrunk; ++i) {
          const Wide distance = best_case(index).get(contract_, input, i) - plain;
          shrunk += distance != 0 ? 1 : 0;
          approach(distance, [&](const Wide& smaller) {
            return attempt([&](Scenario& trial) { return set(trial, i, i + 1, plain + smaller); });
          });
        }
      }
    }
  }

  void remove_terms(std::size_t index) {
    if (contract_.terms().constant()) return;
    const auto remove = [&](Case& tile, std::size_t from, std::size_t to) {
      const std::size_t left = tile.terms() - (to - from);
      for (const InputId input : contract_.inputs()) {
        if (!contract_.is_operand(input)) continue;
        const std::size_t lanes = contract_.width(contract_.axes(input));
        if (contract_.domains[input].fixed.empty()) erase(tile.operands(input), from * lanes, to * lanes);
      }
      tile.set_terms(contract_, static_cast<int>(left));
    };
    remove_chunks([&] { return static_cast<std::size_t>(best_case(index).terms()); },
                  [&](Scenario& trial, std::size_t from, std::size_t to) {
                    return change_case(trial, index, [&](Case& tile) { remove(tile, from, to); });
                  });
  }

  // Tries smaller distances until one is kept: a power of two, or the low bits alone.
  template <class Keeps>
  static void approach(const Wide& distance, Keeps keeps) {
    for (int bits = 1; bits < bit_length(distance); bits += 1 + bits / 6) {
      for (const Wide& smaller : {power_of_two(bits - 1), magnitude(distance) & (power_of_two(bits) - 1)}) {
        if (keeps(smaller * distance.sign())) return;
      }
    }
  }

  // Brings a number nearer to `plain`: a few steps from it, or by clearing its high bits, or by halving.
  template <class Number>
  void shrink_number(std::size_t index, const Wide& plain, Number number) {
    Case now = best_case(index);
    approach(number(now) - plain, [&](const Wide& smaller) {
      return attempt_on(index, [&](Case& tile) { number(tile) = plain + smaller; });
    });
  }

  void simplify_operands(std::size_t index, int row, int col) {
    const std::size_t rows = contract_.rows, cols = contract_.cols;
    const auto clear = [&](Case& tile, std::size_t from, std::size_t to, auto is_cleared) {
      Case zeros = tile;
      zeros.set_terms(contract_, 0);
      zeros.set_terms(contract_, tile.terms());
      for (std::size_t i = from * rows; i < to * rows; ++i)
        tile.x[i] = is_cleared(Key::x, i % rows) ? zeros.x[i] : tile.x[i];
      for (std::size_t i = from * cols; i < to * cols; ++i)
        tile.w[i] = is_cleared(Key::w, i % cols) ? zeros.w[i] : tile.w[i];
    };
    const auto terms = [&] { return static_cast<std::size_t>(best_case(index).terms()); };
    // If it is the sum that matters and not how it came about, the bias alone can give it.
    if (outcome_.mismatch && outcome_.mismatch->result != Result::raw) {
      attempt_on(index, [&](Case& tile) {
        tile.at(Key::bias, col) = raw_sum(contract_, best_case(index), row, col);
        tile.set_terms(contract_, 0);
        tile.set_terms(contract_, static_cast<int>(contract_[Key::terms].range.min));
      });
    }
    attempt_on(index, [&](Case& tile) {
      clear(tile, 0, terms(),
            [&](Key key, std::size_t lane) { return std::cmp_not_equal(lane, key == Key::x ? row : col); });
    });
    if (!contract_[Key::terms].constant()) {
      remove_chunks(terms, [&](Scenario& trial, std::size_t from, std::size_t to) {
        return change_case(trial, index, [&](Case& tile) {
          if (erase(tile.x, from * rows, to * rows) && erase(tile.w, from * cols, to * cols))
            tile.values[Key::terms] = {tile.x.size() / rows};
        });
      });
    }
    remove_chunks(terms, [&](Scenario& trial, std::size_t from, std::size_t to) {
      return change_case(trial, index,
                         [&](Case& tile) { clear(tile, from, to, [](Key, std::size_t) { return true; }); });
    });
    constexpr int most_operands_shrunk = 8;
    for (std::size_t k = 0, shrunk = 0; k < terms() && shrunk < most_operands_shrunk; ++k) {
      if (product(contract_, best_case(index), row, col, static_cast<int>(k)) == 0) continue;
      ++shrunk;
      shrink_operand(index, &Case::x, k * rows + row, best_case(index).at(Key::x_zero, col));
      shrink_operand(index, &Case::w, k * cols + col, best_case(index).at(Key::w_zero, col));
    }
  }

  void shrink_operand(std::size_t index, std::vector<std::int64_t> Case::*operands, std::size_t at,
                      const Wide& zero_point) {
    const auto zero = static_cast<std::int64_t>(zero_point);
    const std::int64_t distance = (best_case(index).*operands)[at] - zero;
    for (std::int64_t size = 1; size < magnitude(distance); size *= 2) {
      if (attempt_on(index, [&](Case& tile) { (tile.*operands)[at] = zero + (distance < 0 ? -size : size); })) return;
    }
  }

  Player& player_;
  const Contract& contract_;
  Scenario best_;
  Outcome outcome_;
  std::int64_t work_ = 0, longest_trial_ = 0;
  int trials_ = 0;
};

}  // namespace

bool fail_alike(const Outcome& a, const Outcome& b) {
  using Kind = ProtocolFault::Kind;
  const auto sort_of = [](Kind kind) { return kind == Kind::missing ? Kind::hang : kind; };
  if (a.fault && b.fault) return sort_of(a.fault->kind) == sort_of(b.fault->kind);
  return a.mismatch && b.mismatch && a.mismatch->is_raw_stage == b.mismatch->is_raw_stage;
}

Scenario shrink(Player& player, Scenario scenario, const Outcome& outcome) {
  return Shrinker(player, std::move(scenario), outcome).run();
}

}  // namespace bitexact
