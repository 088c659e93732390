#include "tb/run/stalls.hpp"

#include <numeric>

namespace bitexact {
namespace {

constexpr int period = 1021;  // A prime, so that the pattern drifts against any length of case.

// Calls pattern(bit, stalls) for each signal among `wanted` that the design has.
template <class Pattern>
Timing for_each_signal(const Binding& binding, std::uint32_t wanted, Pattern pattern) {
  std::uint32_t signals = possible_stalls(binding) & wanted;
  if (signals == 0) return {};
  Timing timing{std::vector<std::uint32_t>(period), true};
  for (; signals != 0; signals &= signals - 1) pattern(signals & (0 - signals), timing.stalls);
  timing.stalls.back() = 0;  // Whatever the rest is, the design gets to move.
  return timing;
}

Timing bursts(const Binding& binding, std::uint32_t wanted, int longest_stall, int longest_run, Random& random) {
  return for_each_signal(binding, wanted, [&](std::uint32_t bit, std::vector<std::uint32_t>& stalls) {
    for (int cycle = random.between(0, longest_run); cycle < period; cycle += random.between(1, longest_run)) {
      // Mostly short, now and then long enough to fill a deep queue.
      for (int left = random.between(1, random.one_in(6) ? longest_stall : 4); left > 0 && cycle < period; --left)
        stalls[cycle++] |= bit;
    }
  });
}

Timing scattered(const Binding& binding, std::uint32_t wanted, int percent, Random& random) {
  return for_each_signal(binding, wanted, [&](std::uint32_t bit, std::vector<std::uint32_t>& stalls) {
    for (std::uint32_t& cycle : stalls) cycle |= random.between(0, 99) < percent ? bit : 0;
  });
}

}  // namespace

Timing steady_stalls(const Binding& binding, int percent, Random& random) {
  return scattered(binding, percent > 0 ? ~0U : 0, percent, random);
}

Timing mixed_stalls(const Binding& binding, std::uint64_t turn, Random& random) {
  switch (turn % 8) {
    case 1: return steady_stalls(binding, random.pick({15, 30, 50}), random);
    case 2: return binding.bus ? scattered(binding, stall::bus, random.pick({25, 50, 80}), random) : Timing{};
    case 3: return bursts(binding, stall::outputs | stall::of(BusWait::reply), 300, random.pick({2, 12, 60}), random);
    case 4: return binding.bus ? bursts(binding, stall::bus, 40, random.pick({3, 12}), random) : Timing{};
    case 5: return bursts(binding, ~0U, 40, 24, random);
    case 6: return bursts(binding, stall::inputs, 80, random.pick({3, 30}), random);
    case 7: {
      Timing timing = bursts(binding, random.one_in(2) ? ~stall::outputs : 0, 12, 12, random);
      timing.waits_for_valid = possible_waits(binding);
      return timing.waits_for_valid != 0 ? timing : Timing{};
    }
    default: return {};
  }
}

Timing at_rates(const std::vector<std::pair<std::uint32_t, Rate>>& rates) {
  int cycles = 1;
  for (const auto& [signals, rate] : rates) cycles = std::lcm(cycles, rate.cycles);
  Timing timing{.stalls = std::vector<std::uint32_t>(cycles), .repeat = true};
  for (const auto& [signals, rate] : rates) {
    for (int cycle = 0; cycle < cycles; ++cycle)
      timing.stalls[cycle] |= cycle % rate.cycles * rate.beats % rate.cycles < rate.beats ? 0 : signals;
  }
  return timing;
}

}  // namespace bitexact
