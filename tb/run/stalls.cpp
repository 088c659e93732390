#include "tb/run/stalls.hpp"

namespace bitexact {
namespace {

constexpr int period = 1021;  // A prime, so that the pattern drifts against any length of case.
constexpr std::uint32_t all_outputs = ~(stall::ready(0) - 1), all_inputs = ~all_outputs & ~stall::enable;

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

}  // namespace

Timing steady_stalls(const Binding& binding, int percent, Random& random) {
  return for_each_signal(binding, percent > 0 ? ~0U : 0, [&](std::uint32_t bit, std::vector<std::uint32_t>& stalls) {
    for (std::uint32_t& cycle : stalls) cycle |= random.between(0, 99) < percent ? bit : 0;
  });
}

Timing mixed_stalls(const Binding& binding, std::uint64_t turn, Random& random) {
  switch (turn % 8) {
    case 1: return steady_stalls(binding, random.pick({15, 30, 50}), random);
    case 3: return bursts(binding, all_outputs, 300, random.pick({2, 12, 60}), random);
    case 5: return bursts(binding, ~0U, 40, 24, random);
    case 6: return bursts(binding, all_inputs, 80, random.pick({3, 30}), random);
    default: return {};
  }
}

}  // namespace bitexact
