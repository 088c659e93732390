#include "tb/sim/pacer.hpp"

namespace bitexact {

Pacer::Pacer(const Binding& binding, const Timing& timing, std::span<const Source> sources, std::span<const Sink> sinks,
             std::size_t first_case, bool after_reset)
    : sources_(sources),
      sinks_(sinks),
      pauses_(timing.pauses),
      first_case_(first_case),
      after_reset_(after_reset),
      possible_(possible_stalls(binding)),
      waiting_receivers_(timing.waits_for_valid == 0 ? 0 : timing.waits_for_valid & possible_waits(binding)) {
  for (std::size_t i = 0; i < sinks.size() && waiting_receivers_ != 0; ++i)
    wakes_.at(i) = sinks[i].channel.valid ? outputs_sharing_ready(binding, i) & waiting_receivers_ : 0;
}

bool Pacer::watches_every_beat() const {
  return waiting_receivers_ != 0 ||
         std::ranges::any_of(pauses_, [](const Pause& pause) { return (pause.signals & stall::inputs) != 0; });
}

std::uint32_t Pacer::stalls() {
  paused_ = 0;
  if (!pauses_.empty()) {
    const Pause& pause = pauses_.front();
    const std::pair start(first_case_ + pause.cases, pause.beats);
    for (const Source& source : sources_)
      paused_ |= std::pair(source.next_case, source.beat_in_case()) >= start ? source.stall_bit : 0;
    for (const Sink& sink : sinks_)
      paused_ |= std::pair(sink.next_case, sink.beat_in_case) >= start ? sink.stall_bit : 0;
    paused_ &= pause.signals & possible_;
  }
  return paused_ | (waiting_receivers_ & ~woken_) | (after_reset_ ? possible_ & stall::inputs : 0);
}

const Pause* Pacer::advance(std::uint64_t status_bits, bool moved) {
  after_reset_ = false;
  woken_ = 0;
  for (std::size_t i = 0; i < sinks_.size(); ++i) {
    const Sink& sink = sinks_[i];
    if ((status_bits & (sink.valid_bit | sink.ready_bit)) == sink.valid_bit) woken_ |= wakes_[i];
  }
  still_cycles_ = paused_ == 0 || moved ? 0 : still_cycles_ + 1;
  if (paused_ == 0 || still_cycles_ < pauses_.front().cycles) return nullptr;
  const Pause* ended = &pauses_.front();
  pauses_ = pauses_.subspan(1);
  still_cycles_ = 0;
  return ended;
}

}  // namespace bitexact
