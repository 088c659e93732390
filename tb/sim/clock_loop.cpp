// The part of the bench that runs in every cycle.
#include "tb/dut/wrapper.hpp"
#include "tb/sim/bench.hpp"
#include "tb/sim/workers.hpp"

namespace bitexact {
namespace {

using Kind = ProtocolFault::Kind;

constexpr int timed_every = 251;  // A prime, so that every beat of a case gets its turn.
constexpr int short_idle = 2, long_idle = 64;

// Of a plain design there is one of each, and a loop over it is no loop.
template <bool plain, class Item>
auto each(std::vector<Item>& items) {
  return std::span(items.data(), plain ? 1 : items.size());
}

// The bits of `control` for the outputs of a stall mask.
constexpr std::uint64_t ready_bits(std::uint32_t stalls) { return stalls / stall::ready(0) * control::ready(0); }

}  // namespace

void Bench::rewind(std::size_t index) {
  first_case_ = started_ = taken_ = finished_ = configured_ = index;
  for (auto* group : {&sources_, &configurations_}) {
    for (Source& source : *group) source.rewind(index);
  }
  for (Sink& sink : sinks_) sink.rewind(index);
  reconfigure();
}

// Applies the configuration of the next case, and finds how many cases share it.
void Bench::reconfigure() {
  const std::size_t from = configured_;
  configured_ = run_size_;
  for (Source& configuration : configurations_) {
    configuration.rewind(from);
    refresh_ |= configuration.present_beat() & control::refresh;
    configured_ = configuration.next_change(from, configured_);
    settled_at_ = now_ + settle_cycles;
  }
}

void Bench::timed_tick() {
  until_timed_ = timed_every;
  // Reading the time takes as long as a small model's tick, so that is measured too, and taken off.
  const double before = seconds_now();
  const double start = seconds_now();
  model_.tick();
  const double seconds = seconds_now() - start;
  model_seconds += (seconds - (start - before)) * timed_every;
}

template <bool plain>
[[gnu::always_inline]] inline void Bench::tick(std::uint64_t control_bits) {
  *control_ = control_bits | std::exchange(refresh_, 0);
  const InModel in_model(started_);
  if (!plain && watcher != nullptr) [[unlikely]] {
    watcher->tick();
  } else if (--until_timed_ == 0) [[unlikely]] {
    timed_tick();
  } else {
    model_.tick();
  }
  ++activity.cycles;
  ++age_;
}

void Bench::reset(std::size_t first_case) {
  rewind(first_case);
  // Reset must not depend on ready. A design without one gets these cycles to empty itself.
  const std::uint64_t ready = design_.binding.reset && age_ % 2 == 0 ? 0 : all_ready_;
  for (int cycle = 0; cycle < design_.binding.reset_cycles && !fault_; ++cycle) {
    std::uint64_t bits = control::reset | control::enable | control::refresh | ready;
    for (Source& source : sources_) {
      if (!source.channel.valid) {
        bits |= source.present_idle(first_case);
      } else if (source.channel.pacing.idle == Idle::zero) {
        bits |= source.present_rest();
      } else if (source.channel.pacing.idle == Idle::hold) {
        bits |= source.present_data();
        source.marks = 0;
      } else {
        bits |= idles_on_junk() ? source.present_junk(junk()) : source.present_data();
      }
      source.idle_beats = 0;
    }
    for (auto* group : {&sources_, &configurations_}) {
      for (Source& source : *group) {
        source.fill_delays();
        source.advance_delays();
      }
    }
    tick(bits);
    judge_event(Moment::reset);
    if (watcher != nullptr) show_watcher(0, false, true);
  }
  leaving_reset_ = true;
  gave_result_ = false;
  // The configuration has been there through the reset. Idle cycles would be cases to a free-running design.
  const int unsettled = configurations_.empty() || free_running_ ? 0 : settle_cycles - design_.binding.reset_cycles;
  settled_at_ = now_ + std::max(unsettled, 0);
}

// In most cycles of a long sum, a beat from its middle is taken and nothing comes out. Runs on from one such cycle
// through those that follow, and gives their count. The cycle that it ends in is judged like any other.
[[gnu::always_inline]] inline std::uint64_t Bench::run_middle_beats(std::uint64_t control_bits,
                                                                    std::uint64_t most_cycles) {
  Source& source = sources_.front();
  const Sink& sink = sinks_.front();
  if (sink.channel.latency ? sink.next_case < taken_ : sink.waiting) return 0;
  const std::uint64_t most = std::min<std::uint64_t>(source.middle_beats_ahead(), most_cycles);
  const std::uint64_t watched = source.ready_bit | (sink.channel.latency ? 0 : sink.valid_bit);
  std::uint64_t cycles = 0;
  for (; cycles < most && (*status_ & watched) == source.ready_bit && event_.kind == ModelEvent::none; ++cycles) {
    source.present_next_middle_beat();
    tick<true>(control_bits);
  }
  now_ += cycles;
  if (cycles > 0) progress_at_ = now_;
  return cycles;
}

[[gnu::always_inline]] inline bool Bench::may_start_case(const Source& source) const {
  const Channel& input = source.channel;
  if (source.next_case >= configured_ || now_ < settled_at_) return false;
  if (input.after)
    return by_input_[*input.after]->next_case > source.next_case && (input.overlap || finished_ >= source.next_case);
  if (!input.overlap) return finished_ >= source.next_case;
  // A design that only counts beats takes idle ones for cases, so those must come whole.
  return source.idle_beats == 0 || input.first || input.last || source.idle_beats % source.beats_in_case() == 0;
}

// Writes an input's ports for the coming cycle, and gives its control bits. Without enable nothing changes hands, so
// valid stays as it was and the data may be junk. Otherwise the next beat goes on offer unless its pacing, the order of
// the cases or a stall holds it back, and stays there until it is taken. An input with no beat on offer rests as its
// pacing says, holds its last beat while a design without overlap works on it, or shows junk. One that has no valid
// shows products of zero.
template <bool plain>
[[gnu::always_inline]] inline std::uint64_t Bench::present(Source& source, std::uint32_t stalls) {
  const bool junk_when_idle = plain || idles_on_junk();
  const Pacing& pacing = source.channel.pacing;
  const bool rests = !plain && pacing.idle != Idle::junk;
  if ((stalls & stall::enable) != 0) [[unlikely]] {
    if (rests) return source.offering ? source.present_beat() | source.valid_bit : source.present_rest();
    if (!junk_when_idle) return source.offering ? source.present_beat() | source.valid_bit : source.present_data();
    source.disturb_delays(junk());
    return source.present_junk(junk()) | (source.offering ? source.valid_bit : 0);
  }
  if (!plain && now_ < source.free_at) {
    withheld_at_ = now_;
  } else if (!source.offering && (!source.at_case_start() || may_start_case(source))) {
    source.offering = (stalls & source.stall_bit) == 0 || (!plain && !pacing.stalls && !source.at_case_start());
    if (!source.offering) withheld_at_ = now_;
    if (!source.offering && started_ > first_case_) activity.stalls |= source.stall_bit;
    if (source.offering && source.at_case_start()) {
      activity.back_to_back |=
          source.next_case > first_case_ && (progress_at_ == now_ || (!plain && source.free_at == now_));
      started_ = std::max(started_, source.next_case + 1);
      source.idle_beats = 0;
    }
  }
  std::uint64_t bits = 0;
  if (source.offering) [[likely]] {
    bits = source.present_beat() | source.valid_bit;
    if (rests) source.marks = bits & ~(source.valid_bit | control::refresh);
  } else if (rests) {
    bits = source.present_rest();
  } else if (!source.channel.overlap && source.at_case_start() && source.next_case > finished_) {
    bits = source.present_last_beat_again();
  } else if (source.channel.valid) {
    bits = junk_when_idle ? source.present_junk(junk()) : source.present_data();
  } else {
    bits = source.present_idle(std::min(source.next_case, configured_ - 1));
  }
  if (!plain && source.has_delays()) source.advance_delays();
  return bits;
}

template <bool plain>
[[gnu::always_inline]] inline void Bench::take_inputs(std::uint64_t status_bits) {
  std::size_t taken = run_size_;
  for (Source& source : each<plain>(sources_)) {
    if ((status_bits & source.ready_bit) != 0) {
      if (source.offering) {
        source.advance();
        if constexpr (!plain) {
          const Pacing& pacing = source.channel.pacing;
          source.free_at = now_ + std::max(pacing.interval, source.at_case_start() ? pacing.gap + 1 : 1);
        }
        progress_at_ = now_ + 1;
      } else if (!source.channel.valid) {
        ++source.idle_beats;
      }
    }
    taken = std::min(taken, source.next_case);
  }
  while (taken_ < taken) taken_at_[taken_++] = now_;
}

// Whether a beat was taken.
[[gnu::always_inline]] inline bool Bench::take_output(Sink& sink, std::uint64_t status_bits) {
  const Channel& output = sink.channel;
  if (output.latency) {
    if (sink.next_case >= taken_ || now_ < taken_at_[sink.next_case] + *output.latency) return false;
  } else if ((status_bits & sink.valid_bit) == 0) {
    if (sink.waiting) [[unlikely]]
      fail(Kind::handshake, fmt::format("A result on {} was withdrawn before ready took it.", output.name));
    return false;
  } else if (sink.next_case >= started_) [[unlikely]] {
    if (!free_running_)
      fail(Kind::handshake,
           fmt::format("There is an extra result on {}: valid is high with no case in flight.", output.name));
    return false;
  }
  const auto check_mark = [&](const std::optional<Control>& mark, std::uint64_t bit, bool expected, const char* role) {
    if (!mark || ((status_bits & bit) != 0) == expected) [[likely]]
      return;
    fail(Kind::handshake, fmt::format("On {}, {} ('{}') is {} in beat {} of {}.", output.name, role, mark->bit.signal,
                                      expected ? "not set" : "set", sink.beat_in_case + 1, sink.beats_per_case));
  };
  check_mark(output.first, sink.first_bit, sink.beat_in_case == 0, "first");
  check_mark(output.last, sink.last_bit, sink.beat_in_case + 1 == sink.beats_per_case, "last");
  if (!sink.waiting) {
    sink.sample();
  } else if (const Field* field = sink.changed()) {
    fail(Kind::handshake,
         fmt::format("On {}, {} ('{}') changed while it waited for ready.", output.name, field->name, field->port));
  }
  sink.waiting = !output.latency && (status_bits & sink.ready_bit) == 0;
  if (sink.waiting) {
    activity.stalls |= sink.stall_bit;
    if (output.ready->driven) withheld_at_ = now_;
    return false;
  }
  sink.advance();
  progress_at_ = now_ + 1;
  return true;
}

// Shows the pacer an enabled cycle, and notes what its stalls have brought about. True if a pause has ended.
bool Bench::follow(Pacer& pacer, std::uint64_t status_bits, Ending ending) {
  const Pause* ended = pacer.advance(status_bits, progress_at_ == now_);
  const std::uint32_t paused = pacer.paused();
  activity.waits |= pacer.woken();
  if (paused != 0) withheld_at_ = now_;
  if (ended == nullptr || taken_ == run_size_ || started_ == first_case_) return ended != nullptr;
  if ((paused & stall::inputs) == 0) {
    activity.pushed_back |= paused;
    activity.capacity = std::max<std::uint64_t>(activity.capacity, started_ - std::min(started_, finished_));
    activity.reset_when_full |= ending == Ending::reset;
  } else if (ending != Ending::reset) {
    const bool inside = std::ranges::any_of(
        sources_, [&](const Source& source) { return (paused & source.stall_bit) != 0 && !source.at_case_start(); });
    std::uint64_t& longest = inside ? activity.longest_gap_inside_case : activity.longest_gap_between_cases;
    longest = std::max<std::uint64_t>(longest, ended->cycles);
  }
  return true;
}

// Each turn is one cycle: choose the stalls, present each input, tick, and then judge what the design shows. Since the
// wrapper registers the inputs, the status after a tick is the design's answer to what was just presented, so a beat is
// known to be taken before the edge that takes it. A cycle without enable moves nothing and is not counted in `now_`. A
// hang needs a long time both without progress and without a stall of ours. After the last result some idle cycles
// follow, in which any further valid is an extra result.
template <bool plain>
void Bench::drive_cycles(const Timing& timing, Ending ending) {
  const std::uint64_t patience = patience_;
  const std::uint64_t most_cycles = ending == Ending::reset ? timing.reset_after : UINT64_MAX;
  const std::size_t size = run_size_;
  const std::size_t stall_count = timing.stalls.size();
  Pacer pacer(design_.binding, timing, sources_, sinks_, first_case_,
              leaving_reset_ && design_.binding.reset && !valid_follows_reset);
  bool paced = pacer.is_active();
  // The control bits of a middle beat with no stall, or a value that they never have.
  const std::uint64_t full_rate_bits = plain && stall_count == 0 && !pacer.watches_every_beat()
                                           ? control::enable | all_ready_ | sources_.front().valid_bit
                                           : UINT64_MAX;
  std::uint64_t idle_until = UINT64_MAX;
  std::size_t stall_index = 0;
  progress_at_ = now_;
  for (std::uint64_t cycle = 0; cycle < most_cycles && now_ < idle_until && !fault_; ++cycle) {
    std::uint32_t stalls = stall_index < stall_count ? timing.stalls[stall_index] & possible_stalls_ : 0;
    if (++stall_index == stall_count && timing.repeat) stall_index = 0;
    if (paced) [[unlikely]]
      stalls |= pacer.stalls();
    const bool enabled = (stalls & stall::enable) == 0;
    if (finished_ == configured_ && taken_ == configured_ && configured_ < size) [[unlikely]]
      reconfigure();

    std::uint64_t bits = (enabled ? control::enable : 0) | (all_ready_ & ~ready_bits(stalls));
    for (Source& source : each<plain>(sources_)) bits |= present<plain>(source, stalls);
    for (Source& configuration : configurations_) {
      if (!plain && enabled && configuration.has_delays()) configuration.advance_delays();
    }
    tick<plain>(bits);
    if (bits == full_rate_bits && !leaving_reset_) cycle += run_middle_beats(bits, most_cycles - cycle - 1);
    // This edge closed the cycle before, which may have been the last of a reset.
    if (event_.kind != ModelEvent::none) [[unlikely]]
      judge_event(leaving_reset_ ? Moment::reset : Moment::work);
    leaving_reset_ = false;

    const std::uint64_t status_bits = *status_;
    if (enabled) take_inputs<plain>(status_bits);
    if (!plain && watcher != nullptr) [[unlikely]]
      show_watcher(status_bits, true, enabled);
    if (!enabled) {
      if (started_ > 0) activity.stalls |= stall::enable;
      continue;
    }
    finished_ = size;
    for (Sink& sink : each<plain>(sinks_)) {
      const bool beat_taken = take_output(sink, status_bits);
      if (!plain && sink.longest_delay > 0) sink.collect_delayed(beat_taken);
      finished_ = std::min(finished_, sink.cases_out);
    }
    ++now_;
    // Time stands still for a design that waits for a ready which is withheld.
    if ((stalls & awaited_ready_) != 0) [[unlikely]]
      withheld_at_ = std::min(now_, std::max(withheld_at_, progress_at_) + 1);
    if (paced) [[unlikely]] {
      if (follow(pacer, status_bits, ending) && ending == Ending::reset) break;
      paced = pacer.is_active();
    }
    if (finished_ < size || taken_ < size) [[likely]] {
      if (now_ - progress_at_ > patience && now_ - withheld_at_ > patience) [[unlikely]]
        hang();
    } else if (idle_until == UINT64_MAX) {
      activity.working_cycles += cycle + 1;
      idle_until = now_ + (ending == Ending::long_idle ? long_idle + 2 * (now_ - taken_at_.back()) : short_idle);
    }
  }
}

void Bench::drive(const Timing& timing, Ending ending) {
  if (is_plain_ && watcher == nullptr && idles_on_junk()) return drive_cycles<true>(timing, ending);
  drive_cycles<false>(timing, ending);
}

void Bench::show_watcher(std::uint64_t status_bits, bool judged, bool enabled) {
  std::vector<std::int64_t> beats;
  std::uint32_t taken = enabled ? stall::enable : 0;
  for (const Sink& sink : sinks_) {
    const std::optional<int>& latency = sink.channel.latency;
    const bool shown = judged && (latency ? sink.next_case < taken_ && now_ >= taken_at_[sink.next_case] + *latency
                                          : sink.next_case < started_ && (status_bits & sink.valid_bit) != 0);
    beats.push_back(shown ? static_cast<std::int64_t>(sink.beat % (batch_size_ * sink.beats_per_case)) : -1);
    if (shown && enabled && (latency || (status_bits & sink.ready_bit) != 0)) taken |= sink.stall_bit;
  }
  if (progress_at_ >= now_) progress_cycle_ = activity.cycles;
  watcher->cycle(beats, taken);
}

}  // namespace bitexact
