// Everything that happens to a design from one power-up on, as data.
#pragma once

#include <cstdint>
#include <vector>

#include "golden/case.hpp"
#include "tb/design/binding.hpp"

namespace bitexact {

// Bits of one cycle's stall mask: what is withheld in it.
namespace stall {
inline constexpr std::uint32_t enable = 1;
constexpr std::uint32_t valid(std::size_t input) { return 2U << input; }
constexpr std::uint32_t ready(std::size_t output) { return valid(most_channels) << output; }
}  // namespace stall

// The stalls that this design can be given.
[[nodiscard]] std::uint32_t possible_stalls(const Binding& binding);

struct Timing {
  std::vector<std::uint32_t> stalls;  // A mask for each cycle.
  bool repeat = false;                // If not, there are no stalls after the last mask.
  // If above 0: start on the later half of the cases, reset the design after this many cycles, and start again.
  int reset_after = 0;
};

// Cases that are driven back to back. The design is empty between segments.
struct Segment {
  std::vector<Case> cases;
  Timing timing;
};

struct Scenario {
  int power_up = 1;  // Seeds the registers' first values; 0 clears them.
  std::vector<Segment> segments;
};

}  // namespace bitexact
