// The stalls that follow from what the design does: pauses, receivers that wait for valid, and the cycle after reset.
#pragma once

#include <span>

#include "tb/sim/scenario.hpp"
#include "tb/sim/sink.hpp"

namespace bitexact {

// One pass of one timing. All that it is given must outlive it.
class Pacer {
 public:
  Pacer(const Binding& binding, const Timing& timing, std::span<const Source> sources, std::span<const Sink> sinks,
        std::size_t first_case, bool after_reset);

  // If not, it has nothing more to withhold in this pass.
  [[nodiscard]] bool is_active() const { return after_reset_ || waiting_receivers_ != 0 || !pauses_.empty(); }
  // Whether it could step in between two beats of a case that are taken at full rate.
  [[nodiscard]] bool watches_every_beat() const;

  // The stall mask for the coming cycle.
  [[nodiscard]] std::uint32_t stalls();
  // After each enabled cycle. Gives the pause that has ended with it, if one has.
  const Pause* advance(std::uint64_t status_bits, bool moved);

  [[nodiscard]] std::uint32_t paused() const { return paused_; }  // The part of the last mask that is a pause's.
  // The receivers that wait for valid, and saw it in the last enabled cycle.
  [[nodiscard]] std::uint32_t woken() const { return woken_; }

 private:
  std::span<const Source> sources_;
  std::span<const Sink> sinks_;
  std::span<const Pause> pauses_;  // Those that have not ended.
  std::size_t first_case_;
  bool after_reset_;
  std::uint32_t possible_, waiting_receivers_;
  std::array<std::uint32_t, most_channels> wakes_{};  // For each output, the receivers that see its valid.
  std::uint32_t paused_ = 0, woken_ = 0;
  int still_cycles_ = 0;
};

}  // namespace bitexact
