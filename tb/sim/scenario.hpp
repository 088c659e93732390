// Everything that happens to a design from one power-up on, as data.
#pragma once

#include <cstdint>
#include <vector>

#include "golden/case.hpp"
#include "tb/design/binding.hpp"

namespace bitexact {

// Bits of one cycle's stall mask: what is withheld in it. A beat that is already offered stays offered.
namespace stall {
inline constexpr std::uint32_t enable = 1;
constexpr std::uint32_t valid(std::size_t input) { return 2U << input; }
constexpr std::uint32_t ready(std::size_t output) { return valid(most_channels) << output; }
constexpr std::uint32_t of(BusWait wait) { return ready(most_channels) << static_cast<int>(wait); }
inline constexpr std::uint32_t inputs = ready(0) - valid(0), outputs = ready(most_channels) - ready(0);
inline constexpr std::uint32_t bus = ((1U << bus_waits) - 1) * of(BusWait::request);
// The waits of a bus that last only as long as their bit is set. The others cannot stop a transfer by themselves.
inline constexpr std::uint32_t bus_holds = of(BusWait::request) | of(BusWait::data) | of(BusWait::reply);
}  // namespace stall

// The stalls that this design can be given.
[[nodiscard]] std::uint32_t possible_stalls(const Binding& binding);
// The outputs that have this one's ready, itself included, as a stall mask.
[[nodiscard]] std::uint32_t outputs_sharing_ready(const Binding& binding, std::size_t output);
// The outputs whose receiver may wait for valid, as a stall mask.
[[nodiscard]] std::uint32_t possible_waits(const Binding& binding);

// A stall that lasts until the design has come to rest: full if it is of outputs, empty if it is of inputs.
//
// Each of `signals` is withheld in every cycle in which its channel has moved more than `cases` cases, or that many and
// at least `beats` beats of the next. Cases count from the first that was driven in this pass (see reset_after). The
// pause ends after `cycles` enabled cycles in a row in which it withheld a signal and no channel moved a beat.
struct Pause {
  std::uint32_t signals = 0;  // A stall mask without `enable`.
  std::size_t cases = 0, beats = 0;
  int cycles = 1;

  friend bool operator==(const Pause&, const Pause&) = default;
};

// What is withheld in a cycle is the union of the first three kinds of stall, within possible_stalls(). Besides, every
// input's valid is withheld from the end of a reset up to and including the first enabled cycle, as AXI4-Stream asks.
// That cycle uses up a mask and is judged like any other.
struct Timing {
  std::vector<std::uint32_t> stalls;  // A mask for each cycle.
  bool repeat = false;                // If not, there are no stalls after the last mask.
  std::vector<Pause> pauses;          // One at a time: each counts from the cycle after the one before it has ended.
  // The outputs, within possible_waits(), whose receiver waits for valid. It withholds ready unless, in the last
  // enabled cycle, one of outputs_sharing_ready() had valid high and ready low.
  std::uint32_t waits_for_valid = 0;

  // The cases are driven this many times over with no break, as one run of laps * cases.size() cases.
  std::size_t laps = 1;
  // If above 0, there are two passes, each with this timing from its start. The first begins half way through the run
  // and is cut off by a reset, after this many cycles or when a pause ends, whichever is first. Its values are not
  // compared.
  int reset_after = 0;

  [[nodiscard]] bool is_full_rate() const { return stalls.empty() && pauses.empty() && waits_for_valid == 0; }
  void remove_stalls() { *this = {.laps = laps, .reset_after = reset_after}; }
};

// The longest pause, list of masks or wait for a reset. As reset_after, it leaves the moment to a pause.
inline constexpr int most_stall_cycles = 1 << 24;

// Cases that are driven back to back. The design is empty between segments.
struct Segment {
  std::vector<Case> cases;
  Timing timing;

  [[nodiscard]] std::size_t length() const { return cases.size() * timing.laps; }
};

inline constexpr int power_up_zeros = 0, power_up_ones = -1;

struct Scenario {
  int power_up = 1;  // One of those two, or a seed for random values in the registers.
  std::vector<Segment> segments;
  bool valid_follows_reset = false;  // Valid is not withheld after a reset. Saved cases of version 1 are like that.
  bool quiet_idle = false;           // Idle inputs carry their next beat, not junk.
};

}  // namespace bitexact
