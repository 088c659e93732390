// What a design was really put through: the evidence for the coverage goals of time.
#pragma once

#include <cstdint>

#include "tb/support/members.hpp"

namespace bitexact {

struct Activity {
  std::uint64_t cycles = 0, power_ups = 0, resets_in_flight = 0;
  std::uint64_t working_cycles = 0;  // From each batch's first cycle to its last result.

  // Stall masks.
  std::uint32_t stalls = 0;       // An enable low after work began, a valid low between beats, a result that waited.
  std::uint32_t waits = 0;        // Outputs that showed valid to a receiver that waited for it.
  std::uint32_t pushed_back = 0;  // Outputs that were paused until the design took no more.

  std::uint64_t capacity = 0;                                                // The most cases that were in flight then.
  std::uint64_t longest_gap_between_cases = 0, longest_gap_inside_case = 0;  // In which nothing moved.
  bool reset_when_full = false;
  bool back_to_back = false;  // A case was offered as early as the channels allow.
  bool junk_padding = false;  // A short beat had junk in its other lanes.
  // An assertion fired on idle junk, or a unique check on what the registers held before work reached them.
  bool excused_assertions = false;

  void add(const Activity& other);

  BITEXACT_MEMBERS(cycles, power_ups, resets_in_flight, working_cycles, stalls, waits, pushed_back, capacity,
                   longest_gap_between_cases, longest_gap_inside_case, reset_when_full, back_to_back, junk_padding,
                   excused_assertions)
};

}  // namespace bitexact
